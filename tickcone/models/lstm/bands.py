"""From volatility to calibrated bands that widen with the horizon."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Matrix, Vector
from tickcone.models.baselines import NORMAL
from tickcone.models.interface import LEVELS, MEDIAN

KNOTS = (1, 5, 10, 20, 60, 250)  # the horizons that are modelled; the rest lie between them
RECORD_BARS = 500
EDGES = np.delete(np.arange(len(LEVELS)), MEDIAN)
SIDES = np.sign(NORMAL[EDGES])
EXPECTED_CROSSINGS = np.minimum(LEVELS, 1 - LEVELS)[EDGES].sum()
# Errors on unseen years are larger than those in training, and most so in the tails.
UNSEEN_ALLOWANCE = 1 + 0.025 * np.abs(NORMAL)
CALM_EXPONENT = 0.04
MAX_ERROR = 5  # the first move after flat prices is endlessly many standard deviations
MIN_GROWTH = 0.2  # an edge moves out at least as horizon^0.2; a random walk's does as horizon^0.5


def fit_shape(errors: Floats, independent_days: float) -> Matrix:
    """The quantiles of an outcome in standard deviations from the drift, shaped (knot, level).

    `errors` is shaped (row, knot), with NaN where unknown. The normal curve fills in where there
    are few independent outcomes.
    """
    shape = np.tile(NORMAL, (len(KNOTS), 1))
    for row, column, horizon in zip(shape, errors.T, KNOTS, strict=True):
        if len(known := column[np.isfinite(column)]):
            quantiles = np.quantile(known.clip(-MAX_ERROR, MAX_ERROR), LEVELS)
            trust = independent_days / (independent_days + 100 * horizon)
            row += trust * (quantiles - row)
    shape *= UNSEEN_ALLOWANCE
    return shape


def calm_factor(now: Floats, usual: Floats) -> Floats:
    """Past one day, calm spells end in more surprises than their volatility tells of."""
    exponents = CALM_EXPONENT * (np.array(KNOTS) > 1)
    factor: Floats = (usual / now).clip(0.1, 10)[:, None] ** exponents
    return factor


def record_factor(errors: Floats, shape: Matrix) -> Floats:
    """How far to widen a ticker's bands, given the edges that its last outcomes crossed.

    Both `errors` and the answer are shaped (consecutive origin, knot). An outcome counts from
    the bar that settles it, for RECORD_BARS bars.
    """
    crossed = (errors[..., None] * SIDES > shape[:, EDGES] * SIDES).sum(axis=-1)
    total = np.cumsum(crossed - EXPECTED_CROSSINGS, axis=0)
    total = np.vstack([np.zeros(len(KNOTS)), total])
    settled = (np.arange(1, len(total))[:, None] - KNOTS).clip(min=0)
    late, early = (
        np.take_along_axis(total, (settled - n).clip(min=0), 0) for n in (0, RECORD_BARS)
    )
    # A gain near 0.7 would undo a steady error in full; overlapping outcomes earn less trust.
    gain = 0.6 * RECORD_BARS / (RECORD_BARS + 40 * np.array(KNOTS))
    factor: Floats = np.exp(gain * (late - early) / RECORD_BARS)
    return factor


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
