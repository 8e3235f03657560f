"""The forecasts to beat. Both centre on the last price and need no fitting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Floats, Indices, outer
from tickcone.models.centre import daily_drift
from tickcone.models.distribution import NORMAL
from tickcone.models.history import History
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.models.returns import MIN_VARIANCE, daily_returns, reverting_variance, variance


@dataclass(frozen=True)
class FixedBand(Forecaster):
    """A random walk with the volatility of the whole past."""

    name, title = "fixed_band", "Fixed band"
    in_plain_words = "a fixed band around the last price"
    learns_from = "nothing"
    is_baseline = True

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        squares = np.cumsum(daily_returns(history.bars.close) ** 2)
        daily = np.maximum(squares[origins] / (origins + 1), MIN_VARIANCE)
        return _normal_bands(outer(daily, horizons))


@dataclass(frozen=True)
class Ewma(Forecaster):
    """A random walk with recent volatility (half-life 11 bars, or λ = 0.94).

    That fades towards the volatility of recent years, or one wild week would set a year's band.
    """

    name, title = "ewma", "Recent swings (EWMA)"
    in_plain_words = "a simple rule based on recent swings"
    learns_from = "nothing"
    is_baseline = True

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        returns = daily_returns(history.bars.close)
        now, usual = variance(returns, 11)[origins], variance(returns, 500)[origins]
        return _normal_bands(reverting_variance(now, usual, 30, horizons))


def _normal_bands(variances: Floats) -> Floats:
    return outer(np.sqrt(variances), NORMAL)


@dataclass(frozen=True)
class CentredEwma(Ewma):
    """Stands in for the default model, whose centre and reports' jumps it keeps."""

    reads_reports = True

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        centre = outer(daily_drift(history)[origins], horizons)
        return centre[..., None] + super().quantiles(history, market, origins, horizons)
