"""A portfolio's value at risk, expected shortfall and each holding's share, beside skfolio."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import tickcone
from benchmarks.bench import frame_of, market_walks
from benchmarks.contest import OURS, Side, best_of, cost_rows, loss_rows
from benchmarks.grading import LEAST_HISTORY, outcomes_of
from benchmarks.peers.job import HORIZON, START, closes_by_day

FEW, DRAWS, MANY, BARS = 8, 4, 200, 5000
METHODS = {"historical": "historical", "weighted": "weighted covariance"}


def on_one_calendar(prices):
    """The largest group of tickers with the same days since well before the test, on their days.

    skfolio takes one full table of returns, so neither side has to join calendars.
    """
    priced = closes_by_day(prices).notna()
    recent = priced.iloc[priced.index.searchsorted(START) - 2 * LEAST_HISTORY :]
    groups = {}
    for ticker, days in recent.items():
        groups.setdefault(days.to_numpy().tobytes(), []).append(ticker)
    tickers = max(groups.values(), key=len)
    days = priced.index[priced[tickers].all(axis=1)]
    return prices[prices.ticker.isin(tickers) & prices.date.isin(days)]


def portfolio_outcomes(prices, portfolios):
    """Equal parts, bought on every tenth day and held."""
    closes, parts = closes_by_day(prices), []
    for number, (name, tickers) in enumerate(portfolios.items()):
        held = closes[tickers]
        value = (held / held.shift()).mean(axis=1).fillna(1).cumprod()
        later = value * (held.shift(-HORIZON) / held).mean(axis=1)
        rows = outcomes_of(name, value, later).assign(close=1.0)
        parts.append(rows[number * HORIZON // len(portfolios) :: HORIZON])
    return pd.concat(parts, ignore_index=True)


def rows_for(peers, prices, portfolios, holdings, rounds):
    """The costs are those of the first portfolio, and the losses those of all."""
    first = prices[prices.ticker.isin(next(iter(portfolios.values())))]
    with tempfile.TemporaryDirectory() as folder:
        tickcone.fit(first).save(saved := Path(folder, "model.npz"))
        sides = [OURS, OURS.given(saved=str(saved)), *peers.values()]
        training, loading, *theirs = done = best_of(rounds, sides, "risk", first)
    for _, risk in done:
        assert np.isclose(risk.risk_share.sum(), 1)
        assert (risk.es95 > risk.var95).all()
    outcomes = portfolio_outcomes(prices, portfolios)
    walk = {"prices": prices, "origins": outcomes, "portfolios": portfolios}
    ours = OURS.run("walk_portfolios", **walk)
    for (method, peer), costs in zip(peers.items(), theirs, strict=True):
        title = f"skfolio, {method}, {holdings}"
        yield from cost_rows(f"{title} (ours: with its training)", training, costs)
        yield from cost_rows(f"{title} (ours: a saved model)", loading, costs)
        walked = peer.run("walk_portfolios", **walk)
        yield from loss_rows(f"{title}, from 2018", outcomes, ours, walked, "portfolios")


def measure(bench):
    peer = Side(bench.peer_python, "skfolio_risk.py")
    peers = {title: peer.given(method=method) for method, title in METHODS.items()}
    prices, rng = on_one_calendar(bench.frame()), np.random.default_rng(0)
    tickers = sorted(prices.ticker.unique())
    size = min(FEW, len(tickers))
    drawn = {f"P{n}": rng.choice(tickers, size, replace=False).tolist() for n in range(DRAWS)}
    yield from rows_for(peers, prices, drawn, f"{size} holdings", rounds=2)
    prices = frame_of(market_walks(MANY, BARS))
    everything = {"P0": prices.ticker.unique().tolist()}
    yield from rows_for(peers, prices, everything, f"{MANY} simulated holdings", rounds=1)
