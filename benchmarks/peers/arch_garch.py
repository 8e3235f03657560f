"""arch's GJR-GARCH with Student's t, fitted to each ticker."""

import numpy as np
import pandas as pd
from arch import arch_model
from job import DAYS, HORIZON, LEVELS, closes_of, log_returns, ranges, run


def quantiles(returns, fitted_on, first_origin):
    """Log returns by (origin, day, level), from the positions given in `returns`."""
    model = arch_model(100 * returns.to_numpy(), p=1, o=1, q=1, dist="t", rescale=True)
    fit = model.fit(last_obs=fitted_on, disp="off")
    ahead = fit.forecast(horizon=HORIZON, start=first_origin)
    centre, variance = (part.to_numpy().cumsum(axis=1) for part in (ahead.mean, ahead.variance))
    shape = model.distribution.ppf(LEVELS, [fit.params["nu"]])
    return (centre[..., None] + np.sqrt(variance)[..., None] * shape) / (100 * fit.scale)


def latest(prices):
    rows = []
    for ticker, close in closes_of(prices).items():
        returns = log_returns(close)
        rows.append(ranges(ticker, close[-1:], quantiles(returns, None, len(returns) - 1), DAYS))
    return pd.concat(rows)


def walk(prices, origins):
    closes, rows = closes_of(prices), []
    for (ticker, year), days in origins.groupby(["ticker", origins.origin.dt.year]).origin:
        returns = log_returns(closes[ticker][: days.max()])
        earlier = int((returns.index.year < year).sum())
        ahead = quantiles(returns, earlier, earlier)[returns.index.get_indexer(days) - earlier]
        rows.append(ranges(ticker, closes[ticker][days], ahead[:, -1]))
    return pd.concat(rows)


run(latest, walk)
