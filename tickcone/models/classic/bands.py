"""Bands for `classic`, from the size of its errors on bars that it was not trained on."""

import numpy as np

from tickcone.arrays import Indices, Matrix, Vector
from tickcone.models.distribution import LEVELS

KNOTS = (1, 2, 5, 10, 20, 60)
# Errors over h days overlap, so a horizon is measured only where this many fit end to end.
SEPARATE_WINDOWS = 10
VOLATILITY_SPANS = (20, 250)
LEAST_VOLATILITY = 1e-6
DAYS_KEPT = 250  # Further ahead, the bands grow as a random walk's do.


def measured_horizons(validation_bars: int) -> list[int]:
    return [horizon for horizon in KNOTS if horizon * SEPARATE_WINDOWS <= validation_bars]


def recent_volatility(close: Vector) -> Vector:
    """At each bar, the root mean square daily log return, half of a month and half of a year."""
    total = np.cumsum(np.diff(np.log(close), prepend=np.log(close[0])) ** 2)
    bar, variance = np.arange(len(close)), np.zeros(len(close))
    for span in VOLATILITY_SPANS:
        variance += (total - total[np.maximum(bar - span, 0)]) / np.clip(bar, 1, span)
    return np.maximum(np.sqrt(variance / len(VOLATILITY_SPANS)), LEAST_VOLATILITY)


def band_offsets(close: Vector, origins: Indices, horizons: list[int], predicted: Matrix) -> Matrix:
    """Each level's distance from the median, in daily volatilities, for every horizon.

    Widths over √h are interpolated in log h between `horizons`. Beyond the last they go on
    growing as fast as they did up to it, which for a random walk is not at all.
    """
    volatility, widths = recent_volatility(close), []
    for horizon in horizons:
        known = origins + horizon < len(close)
        start = origins[known]
        errors = np.log(close[start + horizon] / close[start]) - predicted[known, horizon - 1]
        sizes = np.abs(errors) / volatility[start] / np.sqrt(horizon)
        widths.append(np.quantile(sizes, np.abs(2 * LEVELS - 1)))
    days = np.arange(1, DAYS_KEPT + 1)
    smooth = [np.interp(np.log(days), np.log(horizons), level) for level in np.transpose(widths)]
    # Growth over a few days is mostly chance, so it is spread over at least a month.
    growth = np.log((widths[-1][0] + 1e-9) / (widths[0][0] + 1e-9)) / np.log(max(horizons[-1], 20))
    stretch = np.sqrt(days) * np.maximum(days / horizons[-1], 1) ** np.clip(growth, 0, 0.5)
    widening = np.maximum.accumulate(np.transpose(smooth) * stretch[:, None])
    offsets: Matrix = widening * np.sign(LEVELS - 0.5)
    return offsets
