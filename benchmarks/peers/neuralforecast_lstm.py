"""NeuralForecast's AutoLSTM on all tickers' scaled returns, with a search by Optuna.

Quantiles of single days don't add up. So the series is the return of the last ten days over the
volatility that was known before them, and only its tenth step, which is all future, is learnt.
"""

import numpy as np
import optuna
import pandas as pd
import torch
from job import DAYS, HORIZON, LEVELS, START, closes_of, log_returns, ranges, run
from neuralforecast import NeuralForecast
from neuralforecast.auto import AutoLSTM
from neuralforecast.losses.pytorch import MQLoss

LONGEST_INPUT, WARM_UP, VALIDATION_DAYS = 40, 60, 500
INPUTS = ["shock", "size", "regime"]


def scaled(close):
    returns = log_returns(close)
    recent, usual = (np.sqrt((returns**2).ewm(halflife=days).mean()) + 1e-6 for days in (30, 500))
    scale, shock = recent * np.sqrt(HORIZON), (returns / recent.shift()).clip(-6, 6)
    columns = {
        "y": returns.rolling(HORIZON).sum() / scale.shift(HORIZON),
        "shock": shock,
        "size": shock.abs(),
        "regime": np.log(recent / usual),
        "scale": scale,
    }
    return pd.DataFrame(columns).iloc[WARM_UP:]


def long_frame(tables):
    parts = [
        table[["y", *INPUTS]].assign(unique_id=number, ds=range(len(table)))
        for number, table in enumerate(tables)
    ]
    return pd.concat(parts, ignore_index=True)


def search_space(trial, steps):
    units = trial.suggest_categorical("units", [16, 32, 64])
    return {
        "input_size": trial.suggest_categorical("input_size", [20, LONGEST_INPUT]),
        "learning_rate": trial.suggest_float("learning_rate", 1e-3, 2e-2, log=True),
        "encoder_hidden_size": units,
        "decoder_hidden_size": units,
        "encoder_n_layers": 1,
        "hist_exog_list": INPUTS,
        "scaler_type": "identity",
        "max_steps": steps,
        "val_check_steps": steps,
        "num_lr_decays": 3,
        "batch_size": 8,
        "windows_batch_size": 256,
        "accelerator": "cpu",
        "logger": False,
        "enable_progress_bar": False,
        "enable_checkpointing": False,
    }


def walk(prices, origins, trials, steps):
    closes = closes_of(prices)
    tables = {ticker: scaled(close) for ticker, close in closes.items()}
    early = (table[table.index < START] for table in tables.values())
    search = AutoLSTM(
        HORIZON,
        loss=MQLoss(quantiles=LEVELS.tolist(), horizon_weight=1.0 * (DAYS == HORIZON)),
        config=lambda trial: search_space(trial, steps),
        backend="optuna",
        search_alg=optuna.samplers.TPESampler(seed=0),
        num_samples=trials,
    )
    forecaster = NeuralForecast([search], freq=1)
    enough = VALIDATION_DAYS + LONGEST_INPUT + HORIZON
    forecaster.fit(long_frame(one for one in early if len(one) > enough), val_size=VALIDATION_DAYS)
    rows = []
    for ticker, days in origins.groupby("ticker").origin:
        table = tables[ticker]
        ends = table.index.get_indexer(days) + 1
        windows = table.iloc[(ends[:, None] + np.arange(-LONGEST_INPUT, 0)).ravel()]
        numbers, steps_in = np.divmod(np.arange(len(windows)), LONGEST_INPUT)
        ahead = forecaster.predict(windows[["y", *INPUTS]].assign(unique_id=numbers, ds=steps_in))
        last = ahead.groupby("unique_id").tail(1).filter(like="AutoLSTM").to_numpy()
        quantiles = np.sort(last) * table.scale[days].to_numpy()[:, None]
        rows.append(ranges(ticker, closes[ticker][days], quantiles))
    return pd.concat(rows)


torch.set_num_threads(1)
run(walk)
