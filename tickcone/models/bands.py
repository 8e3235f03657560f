"""From volatility at a few horizons to a distribution that widens with every day."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Matrix, Vector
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
    log_reach = np.log(volatility[..., None]) + np.log(np.abs(shape[:, _EDGES]))
    log_reach = np.maximum.accumulate(log_reach - least, axis=1) + least
    modelled = np.minimum(days, KNOTS[-1])
    reach = np.exp(interpolation(np.log(modelled), log_knots) @ log_reach)
    reach *= np.sqrt(days / modelled)[:, None] * np.sign(NORMAL[_EDGES])
    quantiles: Floats = np.outer(drift, days)[..., None] + np.insert(reach, CENTRE, 0, axis=-1)
    return quantiles
