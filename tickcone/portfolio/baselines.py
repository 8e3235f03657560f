"""The usual ways to a value at risk. Each gives log returns shaped (origin, horizon, band)."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Indices
from tickcone.models.distribution import AT_LEVELS, LEVELS, NORMAL
from tickcone.models.history import History
from tickcone.models.returns import daily_returns, variance
from tickcone.models.usable import MIN_BARS

HISTORICAL_DAYS = 500
RISKMETRICS_HALF_LIFE = np.log(0.5) / np.log(0.94)
TITLES = {"historical": "historical simulation", "riskmetrics": "RiskMetrics", "garch": "GARCH"}


def historical(history: History, origins: Indices, horizons: Sequence[int]) -> Floats:
    """The quantiles of the last 500 overlapping outcomes; NaN while there are few."""
    path = np.log(history.bars.close)
    bands = np.full((len(origins), len(horizons), len(LEVELS)), np.nan)
    for column, horizon in enumerate(horizons):
        ends = origins[:, None] - np.arange(HISTORICAL_DAYS)
        known = ends >= horizon
        moves = path[ends.clip(0)] - path[(ends - horizon).clip(0)]
        ranked, count = np.sort(np.where(known, moves, np.inf)), known.sum(axis=1)
        ranks = np.rint(LEVELS * (count[:, None] - 1).clip(0)).astype(int)
        enough = count >= MIN_BARS // 2
        bands[enough, column] = np.take_along_axis(ranked, ranks, 1)[enough]
    return bands


def riskmetrics(history: History, origins: Indices, horizons: Sequence[int]) -> Floats:
    """Normal, around no change, with the recent variance carried on unchanged."""
    daily = variance(daily_returns(history.bars.close), RISKMETRICS_HALF_LIFE)[origins]
    bands: Floats = np.sqrt(np.outer(daily, horizons))[..., None] * NORMAL[AT_LEVELS]
    return bands
