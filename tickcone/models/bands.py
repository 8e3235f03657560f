"""From volatility to calibrated bands that widen with the horizon."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Matrix, Vector
from tickcone.models.history import History
from tickcone.models.interface import LEVELS, MEDIAN, NORMAL

KNOTS = (1, 5, 10, 20, 60, 250)  # the horizons that are modelled; the rest lie between them
EDGES = np.delete(np.arange(len(LEVELS)), MEDIAN)
SIDES = np.sign(NORMAL[EDGES])
# Errors on unseen years are larger than those in training, and most so in the tails.
UNSEEN_ALLOWANCE = 1 + 0.025 * np.abs(NORMAL)
MAX_ERROR = 5  # the first move after flat prices is endlessly many standard deviations
MIN_GROWTH = 0.2  # an edge moves out at least as horizon^0.2; a random walk's does as horizon^0.5


def fit_shape(errors: Floats, pool: Sequence[History]) -> Matrix:
    """The quantiles of an outcome in standard deviations from the drift, shaped (knot, level).

    `errors` is shaped (row, knot), with NaN where unknown. The normal curve fills in where there
    are few independent outcomes.
    """
    # Tickers move together, so many of them are worth far fewer independent histories.
    independent_days = max(len(history.bars) for history in pool) * len(pool) ** 0.5
    shape = np.tile(NORMAL, (len(KNOTS), 1))
    for row, column, horizon in zip(shape, errors.T, KNOTS, strict=True):
        if len(known := column[np.isfinite(column)]):
            quantiles = np.quantile(known.clip(-MAX_ERROR, MAX_ERROR), LEVELS)
            trust = independent_days / (independent_days + 100 * horizon)
            row += trust * (quantiles - row)
    shape *= UNSEEN_ALLOWANCE
    return shape


def between_knots(quantiles: Floats, horizons: Sequence[int]) -> Floats:
    """Quantiles at any horizons, from ordered ones shaped (origin, knot, level)."""
    log_knots, median = np.log(KNOTS), quantiles[..., MEDIAN, None]
    least = MIN_GROWTH * log_knots[:, None]
    log_reach = np.log((quantiles[..., EDGES] - median) * SIDES)
    log_reach = np.maximum.accumulate(log_reach - least, axis=1) + least
    edges = np.exp(_interpolation(np.log(horizons), log_knots) @ log_reach) * SIDES
    centre = _interpolation(np.array(horizons, float), np.array(KNOTS, float)) @ median
    between: Floats = centre + np.insert(edges, MEDIAN, 0, axis=-1)
    return between


def _interpolation(points: Vector, knots: Vector) -> Matrix:
    """The matrix that takes values at the knots to the straight lines between them."""
    return np.transpose([np.interp(points, knots, row) for row in np.eye(len(knots))])
