"""statsforecast's GARCH(1,1) on returns, fitted to each ticker.

Its own intervals are for single days, around a random draw, and as wide as the variance rather
than its root. So the ranges here are normal, with the variance that its coefficients expect.
"""

import numpy as np
import pandas as pd
from job import DAYS, LEVELS, START, closes_of, log_returns, ranges, run
from scipy.stats import norm
from statsforecast import StatsForecast
from statsforecast.garch import garch_sigma2
from statsforecast.models import GARCH

SCALE = 1000  # On plain returns or percentages its optimiser often stops far from the best fit.


def coefficients(returns):
    parts = [
        pd.DataFrame({"unique_id": ticker, "ds": range(len(y)), "y": SCALE * y.to_numpy()})
        for ticker, y in returns.items()
    ]
    forecaster = StatsForecast([GARCH(1, 1)], freq=1).fit(pd.concat(parts))
    fits = zip(forecaster.uids, forecaster.fitted_[:, 0], strict=True)
    return {ticker: model.model_["coeff"] for ticker, model in fits}


def quantiles(fit, drift, returns, positions):
    """Log returns by (origin, day, level)."""
    (base, shock, memory), y = fit, SCALE * returns.to_numpy()
    variances = [(base + shock * y**2 + memory * garch_sigma2(fit, y, 1, 1))[positions]]
    for _ in DAYS[1:]:
        variances.append(base + (shock + memory) * variances[-1])
    spread = np.sqrt(np.cumsum(variances, axis=0).T) / SCALE
    return drift * DAYS[:, None] + spread[..., None] * norm.ppf(LEVELS)


def latest(prices):
    closes, rows = closes_of(prices), []
    returns = {ticker: log_returns(close) for ticker, close in closes.items()}
    for ticker, fit in coefficients(returns).items():
        ahead = quantiles(fit, returns[ticker].mean(), returns[ticker], [-1])
        rows.append(ranges(ticker, closes[ticker][-1:], ahead, DAYS))
    return pd.concat(rows)


def walk(prices, origins):
    """Not by `cross_validation`, which would fit GARCH anew at every origin."""
    closes, rows = closes_of(prices), []
    returns = {ticker: log_returns(closes[ticker]) for ticker in origins.ticker.unique()}
    early = {ticker: y[y.index < START] for ticker, y in returns.items()}
    fits = coefficients(early)
    for ticker, days in origins.groupby("ticker").origin:
        positions = returns[ticker].index.get_indexer(days)
        ahead = quantiles(fits[ticker], early[ticker].mean(), returns[ticker], positions)
        rows.append(ranges(ticker, closes[ticker][days], ahead[:, -1]))
    return pd.concat(rows)


run(latest, walk)
