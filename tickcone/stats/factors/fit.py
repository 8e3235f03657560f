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
    days: Days  # those fitted
    quarters: Days  # a day in each quarter that has a fitted day
    contributions: Matrix  # (quarter, term): macro, micro, technical, noise


def fit_factors(dates: Days, change: Vector, factors: Matrix) -> FactorFit:
    """Regresses each day's change on its factors, (day, 8) with NaN where unknown.

    The equation has no intercept. On a day that lacks a fitted factor the whole change is noise.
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
    )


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
