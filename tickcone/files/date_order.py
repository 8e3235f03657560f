"""Telling day from month: by the dates that exist, then by the spacing of the rows."""

import numpy as np

from tickcone.advice import Advice
from tickcone.arrays import Vector
from tickcone.errors import BadInput
from tickcone.files.column import Column
from tickcone.files.remedies import DATE_ORDERS
from tickcone.files.results import DateOrder

_LONG_WEEKEND = 5
ENOUGH_GAPS = 12  # to judge the spacing of dates by


def choose_reading(column: Column, readings: dict[DateOrder, Vector]) -> Vector:
    """Of the days that each order gives (NaN where it gives none), the ones that were meant."""
    counts = {order: int(np.isfinite(days).sum()) for order, days in readings.items()}
    fullest = [order for order in readings if counts[order] == max(counts.values())]
    best, *rivals = sorted(fullest, key=lambda order: day_gaps(readings[order]).max(initial=0))
    days = readings[best]
    if best != "ymd" and not rivals:
        _refuse_mixture(column, days, readings["mdy" if best == "dmy" else "dmy"])
    for rival in rivals:
        differing = np.flatnonzero(np.isfinite(days) & (days != readings[rival]))
        if len(differing) and not _clearly_closer(days, readings[rival]):
            cause = (
                f"The order of day, month and year in {column.quote(differing[0])} can't be told "
                "from the file."
            )
            raise BadInput(Advice("unclear_dates", cause, DATE_ORDERS[best], DATE_ORDERS[rival]))
    return days


def day_gaps(days: Vector) -> Vector:
    gaps = np.diff(np.sort(days[np.isfinite(days)]))
    return gaps[gaps > 0]


def _clearly_closer(days: Vector, rival: Vector) -> bool:
    gaps = day_gaps(days)
    if not len(gaps) or day_gaps(rival).max(initial=0) < 2 * gaps.max():
        return False
    if len(gaps) >= ENOUGH_GAPS:
        return True
    # The firsts of some months, read the other way, are consecutive days of January.
    dates = rival[np.isfinite(rival)].astype("datetime64[D]")
    may_be_monthly = len(gaps) > 1 and gaps.max() == 1 and (dates == dates.astype("M8[M]")).all()
    return bool(np.median(gaps) <= _LONG_WEEKEND and not may_be_monthly)


def _refuse_mixture(column: Column, days: Vector, swapped: Vector) -> None:
    """One stray date is a slip, to be skipped. Several make every 01/02 in the file doubtful."""
    strays = np.flatnonzero(np.isnan(days) & np.isfinite(swapped))
    proofs = np.flatnonzero(np.isfinite(days) & np.isnan(swapped))
    if len(strays) > 1 and len(proofs):
        cause = (
            f"The file mixes day-first and month-first dates: {column.quote(proofs[0])}, and "
            f"{column.quote(strays[0])}. Export it again with one date format, or choose an order, "
            "which skips the rows that don't fit."
        )
        raise BadInput(Advice("unclear_dates", cause, DATE_ORDERS["dmy"], DATE_ORDERS["mdy"]))
