"""From volatility at a few horizons to a distribution that widens with every day."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Matrix, Vector, outer
from tickcone.models.distribution import CENTRE, GRID, NORMAL, interpolation, student_t
from tickcone.models.history import History

KNOTS = (1, 5, 10, 20, 60, 250)  # the horizons that are modelled; the rest lie between them
# By knot, the degrees of freedom of the Student's t that stands in where outcomes are few.
PRIOR_FREEDOM = (5, 6, 6, 6, 6, 6)
# By knot, how much of the pool's skew is kept. Far ahead it only tells which years were seen.
SKEW_KEPT = (1, 0.8, 0.7, 0.6, 0.3, 0)
# Errors on unseen years are larger than those in training, and most so in the tails.
UNSEEN_ALLOWANCE = 1 + 0.02 * np.abs(NORMAL)
MAX_ERROR = 10  # the first move after flat prices is endlessly many standard deviations
MIN_GROWTH = 0.05  # an edge moves out at least as horizon^0.05; a random walk's does as horizon^0.5
PRIOR_OUTCOMES = 100  # what the t is worth, in independent outcomes
_EDGES = np.delete(np.arange(len(GRID)), CENTRE)


def fit_shape(errors: Floats, pool: Sequence[History]) -> Matrix:
    """The quantiles of an outcome about its median, in forecast volatilities: (knot, level).

    `errors` is shaped (row, knot), with NaN where unknown. Their own median is taken off, so the
    pool has no say in any ticker's centre.
    """
    # Tickers move together, so many of them are worth far fewer independent histories.
    independent_days = max(len(history.bars) for history in pool) * len(pool) ** 0.5
    shape = np.array([student_t(freedom) for freedom in PRIOR_FREEDOM])
    for row, column, horizon, skew in zip(shape, errors.T, KNOTS, SKEW_KEPT, strict=True):
        if len(known := column[np.isfinite(column)]):
            quantiles = np.quantile(known.clip(-MAX_ERROR, MAX_ERROR), GRID)
            symmetric = (quantiles - quantiles[::-1]) / 2
            quantiles = symmetric + skew * (quantiles - quantiles[CENTRE] - symmetric)
            row += (
                independent_days / (independent_days + PRIOR_OUTCOMES * horizon) * (quantiles - row)
            )
    shape *= UNSEEN_ALLOWANCE
    return shape


def between_knots(
    drift: Vector, volatility: Floats, shape: Matrix, horizons: Sequence[int]
) -> Floats:
    """Quantiles shaped (origin, horizon, level), from a daily drift and volatility by knot."""
    log_knots, days = np.log(KNOTS), np.array(horizons, float)
    least = MIN_GROWTH * log_knots[:, None]
    # Shaped (edge, knot, origin), and then (level, horizon, origin).
    log_reach = np.log(np.abs(shape.T[_EDGES, :, None])) + (np.log(volatility.T, order="C") - least)
    for knot in range(1, len(KNOTS)):
        np.maximum(log_reach[:, knot], log_reach[:, knot - 1], out=log_reach[:, knot])
    log_reach += least
    modelled = np.minimum(days, KNOTS[-1])
    weights, beyond = interpolation(np.log(modelled), log_knots), np.sqrt(days / modelled)[:, None]
    quantiles = np.empty((len(GRID), len(days), len(drift)))
    centre = quantiles[CENTRE] = outer(drift, days).T
    for level, at_knots in zip(_EDGES, log_reach, strict=True):
        quantiles[level] = centre + np.exp(weights @ at_knots) * (np.sign(NORMAL[level]) * beyond)
    return quantiles.T
