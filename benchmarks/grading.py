"""Chooses origins and grades both sides' forecasts there, with none of tickcone's own scoring."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks.peers.job import BANDS, HORIZON, LEVELS, START, closes_of

LEAST_HISTORY = 750  # bars before a fit; fewer would handicap a model of one ticker
RESAMPLES = 2000


def outcomes_of(name, value, later):
    """For each origin: the log return to the `later` value, and the fixed band's spread."""
    squares = np.log(value).diff() ** 2
    columns = {
        "ticker": name,
        "origin": value.index,
        "close": value,
        "outcome": np.log(later / value),
        "spread": np.sqrt(HORIZON * squares.expanding().mean()),
    }
    return pd.DataFrame(columns)[START:].dropna().reset_index(drop=True)


def ticker_outcomes(prices, refit, every=1):
    """A sample is staggered from ticker to ticker, so that it meets as many days as it can."""
    closes, parts = closes_of(prices), []
    for number, (ticker, close) in enumerate(closes.items()):
        rows = outcomes_of(ticker, close, close.shift(-HORIZON))
        fitted_in = rows.origin.dt.year if refit == "yearly" else np.full(len(rows), START.year)
        rows = rows[close.index.year.searchsorted(fitted_in) >= LEAST_HISTORY]
        parts.append(rows[number * every // len(closes) :: every])
    return pd.concat(parts, ignore_index=True)


def graded(outcomes, forecasts):
    """Every origin must have its forecast."""
    rows = outcomes.merge(forecasts, "left", ["ticker", "origin"], validate="one_to_one")
    quantiles = np.log(rows[BANDS].to_numpy() / outcomes[["close"]].to_numpy())
    assert np.isfinite(quantiles).all(), "A forecast is missing."
    assert (np.diff(quantiles) >= 0).all(), "A forecast's levels are out of order."
    return _grades(outcomes, quantiles)


def fixed_band(outcomes):
    """Normal around the last price, with the volatility of the whole past."""
    return _grades(outcomes, outcomes[["spread"]].to_numpy() * norm.ppf(LEVELS))


def _grades(outcomes, quantiles):
    miss = pd.DataFrame(outcomes[["outcome"]].to_numpy() - quantiles, outcomes.index, BANDS)
    return outcomes[["ticker", "origin"]].assign(
        loss=np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean(axis=1),
        held80=(miss.lo80 >= 0) & (miss.hi80 <= 0),
        breach95=miss.lo90 < 0,
    )


def ticker_losses(grades):
    return grades.groupby("ticker").loss.mean()


def typical_loss(grades):
    """The geometric mean of the tickers' losses, so that a wild one counts only once."""
    return np.exp(np.log(ticker_losses(grades)).mean())


def ratio_interval(ours, theirs):
    """95% for the ratio of typical losses. Whole quarters are redrawn, as tickers move together."""
    mine, other = (
        grades.groupby([grades.origin.dt.to_period("Q"), "ticker"]).loss.sum().unstack(fill_value=0)
        for grades in (ours, theirs)
    )
    draws = np.random.default_rng(0).multinomial(len(mine), [1 / len(mine)] * len(mine), RESAMPLES)
    ratios = pd.DataFrame(draws @ mine.to_numpy()) / pd.DataFrame(draws @ other.to_numpy())
    return np.exp(np.log(ratios).mean(axis=1).quantile([0.025, 0.975])).tolist()
