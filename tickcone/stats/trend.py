"""A least-squares line through each calendar quarter's closes."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from tickcone.arrays import Days, Indices, Mask, Vector
from tickcone.kept import student_quantiles

# With fewer bars the quarter's volatility is too uncertain to judge its slope by.
MIN_BARS_TO_JUDGE = 10


@dataclass(frozen=True)
class Quarters:
    """One entry a quarter, oldest first."""

    first: Indices
    last: Indices
    base: Indices  # the bar that `change` is measured from
    slope: Vector  # price per calendar day
    intercept: Vector  # the line's price at the quarter's first bar
    r2: Vector  # NaN where the close never moves
    change: Vector  # NaN where the base is at or below zero
    beyond_noise: Mask


def quarter_name(day: date) -> str:
    return f"{day.year}Q{(day.month + 2) // 3}"


def quarter_numbers(dates: Days) -> Indices:
    """Counted from the first quarter of 1970."""
    return dates.astype("datetime64[M]").astype(np.intp) // 3


def quarter_openings(dates: Days) -> Days:
    """The first calendar day of each date's quarter."""
    return (3 * quarter_numbers(dates)).astype("datetime64[M]").astype("datetime64[D]")


def quarter_starts(dates: Days) -> Indices:
    quarter = quarter_numbers(dates)
    return np.flatnonzero(np.diff(quarter, prepend=quarter[:1] - 1))


def quarterly_trends(dates: Days, close: Vector) -> Quarters:
    first = quarter_starts(dates)
    count = np.diff(first, append=len(dates))
    last = first + count - 1

    # Measured from the quarter's first close, a constant quarter is exactly zero. Measured in
    # units of its widest move, squares neither overflow nor vanish.
    y = close - np.repeat(close[first], count)
    unit = np.maximum.reduceat(np.abs(y), first)
    moved = unit > 0
    y /= np.repeat(np.where(moved, unit, 1), count)
    x = (dates - np.repeat(dates[first], count)).astype(np.float64)
    x_mean, y_mean = np.add.reduceat(x, first) / count, np.add.reduceat(y, first) / count
    x -= np.repeat(x_mean, count)
    y -= np.repeat(y_mean, count)
    xx, xy, yy = (np.add.reduceat(product, first) for product in (x * x, x * y, y * y))

    slope = _ratio(xy, xx, otherwise=0.0) * unit
    quarter = quarter_numbers(dates[first])
    follows_on = np.diff(quarter, prepend=quarter[:1]) == 1
    base = close[first - follows_on]
    return Quarters(
        first=first,
        last=last,
        base=first - follows_on,
        slope=slope,
        intercept=close[first] + y_mean * unit - slope * x_mean,
        r2=np.minimum(_ratio(xy * xy, xx * yy), 1),
        change=_ratio(close[last] - base, base),
        beyond_noise=(count >= MIN_BARS_TO_JUDGE) & _beats_random_walk(x, y, xy, first, count),
    )


def _ratio(top: Vector, bottom: Vector, otherwise: float = np.nan) -> Vector:
    ratio: Vector = np.divide(top, bottom, out=np.full(len(top), otherwise), where=bottom > 0)
    return ratio


def _beats_random_walk(x: Vector, y: Vector, xy: Vector, first: Indices, count: Indices) -> Mask:
    """Student's test on the daily steps, which a random walk leaves independent.

    With x centred, Σxy = Σ w(j)·step(j), where w(j) = Σ x(i) over i ≥ j. The part of the steps'
    squared length that lies along w, against the rest, is t² with (steps − 1) degrees of freedom.
    """
    steps = np.diff(y, prepend=0.0)
    steps[first] = 0
    # x sums to zero in each quarter, so one running sum serves them all.
    weights = x - np.cumsum(x)
    along = _ratio(xy * xy, np.add.reduceat(weights * weights, first), otherwise=0.0)
    across = np.add.reduceat(steps * steps, first) - along
    freedom = np.maximum(count - 2, 1)
    beyond: Mask = along * freedom > student_quantiles(0.975)[freedom, 0] ** 2 * across
    return beyond
