"""Fits the price equation's weights and splits each quarter's move among its four terms."""

from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Indices, Mask, Matrix, Vector
from tickcone.errors import BadInput
from tickcone.stats.algebra.least_squares import Design, r_squared
from tickcone.stats.trend import quarter_starts

MIN_DAYS = 30
# A factor is left out sooner than let it cut the fit to under a year and under half of the days.
AMPLE_DAYS = 250
# Which factors, in the order of FACTORS, make up macro, micro and technical.
GROUPS = np.repeat(np.eye(3), [3, 3, 2], axis=0)


@dataclass(frozen=True)
class FactorFit:
    used: list[int]
    left_out: dict[int, str]  # with the reason
    weights: Vector  # of those used
    standard_errors: Vector
    r2: float
    chance_r2: float  # what these factors would explain if each change had a random sign
    beats_chance: bool
    days: Days  # those fitted
    quarters: Days  # a day in each quarter that has a fitted day
    contributions: Matrix  # (quarter, term): macro, micro, technical, noise
    contribution_errors: Matrix  # (quarter, term): the standard errors of the first three
    supported: Mask  # by quarter: whether the data pins its terms down


def fit_factors(dates: Days, change: Vector, factors: Matrix) -> FactorFit:
    """Regresses each day's change on its factors, (day, 8) with NaN where unknown.

    The equation has no intercept. On a day that lacks a fitted factor the whole change is noise.

    Slow factors can stand in for each other, which gives huge terms that cancel. A quarter's split
    is supported only if each term's standard error is under the quarter's own swing, the root of
    its summed squared changes: a term that is less certain could be the whole move, or its reverse.
    Where the factors together do no better than chance, the errors must be under half of it.
    """
    used, left_out, rows = _choose(factors)
    if not used:
        raise BadInput(
            f"Fitting the price equation needs {MIN_DAYS} daily changes with a known factor, "
            "which takes about 50 bars. Add history or widen the range of dates."
        )
    if np.ptp(change[rows]) == 0:
        raise BadInput(
            "The price's daily change is constant over these dates, so there is nothing to "
            "explain. Choose another range of dates."
        )
    design = Design.of(factors[rows][:, used])
    while (column := design.first_dependent()) is not None:
        left_out[used.pop(column)] = "It is zero, or collinear with the others, over these dates."
        if not used:
            raise BadInput("Every factor is zero over these dates. Choose another range of dates.")
        design = Design.of(factors[rows][:, used])
    weights = design.solve(change[rows])
    terms = np.zeros((len(change), 4))
    terms[rows, :3] = (factors[rows][:, used] * weights) @ GROUPS[used]
    terms[:, 3] = change - terms.sum(axis=1)
    residuals = terms[rows, 3]
    first = quarter_starts(dates)
    fitted: Indices = np.flatnonzero(np.logical_or.reduceat(rows, first))
    # By quarter and term, the sums of that term's factors.
    sums = np.add.reduceat(np.where(rows[:, None], factors[:, used], 0), first)[fitted]
    loads = sums[:, None] * GROUPS[used].T
    errors = np.sqrt(((loads @ design.covariance(residuals)) * loads).sum(axis=2).clip(min=0))
    swings = np.sqrt(np.add.reduceat(change**2, first))[fitted]
    beats_chance = _beats_chance(change[rows], factors[rows][:, used])
    return FactorFit(
        used=used,
        left_out=left_out,
        weights=weights,
        standard_errors=design.standard_errors(residuals),
        r2=r_squared(change[rows], residuals),
        chance_r2=float(np.average((design.q**2).sum(axis=1), weights=change[rows] ** 2)),
        days=dates[rows],
        quarters=dates[first[fitted]],
        contributions=np.add.reduceat(terms, first)[fitted],
        contribution_errors=errors,
        supported=errors.max(axis=1) < (swings if beats_chance else swings / 2),
        beats_chance=beats_chance,
    )


def _beats_chance(change: Vector, factors: Matrix) -> bool:
    """The score test, at 5%, that every weight is zero. It holds when some days are wilder."""
    from scipy.special import chdtri

    scores = Design.of(factors * change[:, None]).q.sum(axis=0)
    return bool(scores @ scores > chdtri(len(scores), 0.05))


def _choose(factors: Matrix) -> tuple[list[int], dict[int, str], Mask]:
    """The factors to fit, the best covered first, and the days on which all of them are known."""
    known = np.isfinite(factors)
    needed = max(MIN_DAYS, min(AMPLE_DAYS, known.sum(axis=0).max() // 2))
    used, left_out, rows = [], {}, np.ones(len(factors), bool)
    for column in np.argsort(-known.sum(axis=0), kind="stable").tolist():
        shared = rows & known[:, column]
        if shared.sum() >= needed:
            used.append(column)
            rows = shared
        else:
            left_out[column] = f"It is known on {shared.sum()} of the days; a fit needs {needed}."
    return sorted(used), left_out, rows
