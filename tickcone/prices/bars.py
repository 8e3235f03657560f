"""Daily bars and corporate actions, as every layer sees them."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from tickcone.arrays import Days, Indices, Mask, Matrix, Vector

MAX_VOLUME = 2.0**53  # Up to here a float holds every whole number.
# Bars further apart than this are not neighbours: the move between them is no daily return.
HOLE = np.timedelta64(45, "D")


def period_slice(days: Days, start: dt.date | None, end: dt.date | None) -> slice:
    """The rows of ascending `days` from `start` to `end`, both included."""
    first = start and np.searchsorted(days, np.datetime64(start))
    return slice(first, end and np.searchsorted(days, np.datetime64(end), side="right"))


@dataclass(frozen=True)
class Bars:
    """Split-adjusted bars on distinct, ascending dates.

    Every close is finite, though it may be zero or negative. Any other missing value is NaN.
    Volume is a whole number from 0 to MAX_VOLUME.
    """

    date: Days
    open: Vector
    high: Vector
    low: Vector
    close: Vector
    volume: Vector

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, "datetime64[D]"), *np.empty((5, 0)))

    def __len__(self) -> int:
        return len(self.date)

    def __getitem__(self, rows: slice | Mask | Indices) -> "Bars":
        columns = (self.open, self.high, self.low, self.close, self.volume)
        return Bars(self.date[rows], *(column[rows] for column in columns))

    def values(self) -> Matrix:
        """Open, high, low, close and volume, shaped (column, bar)."""
        return np.stack([self.open, self.high, self.low, self.close, self.volume])

    def has(self, days: Days) -> Mask:
        found: Mask = np.searchsorted(self.date, days) < np.searchsorted(self.date, days, "right")
        return found

    def between(self, start: dt.date | None, end: dt.date | None) -> "Bars":
        return self[period_slice(self.date, start, end)]

    def since_last_hole(self) -> "Bars":
        holes = np.flatnonzero(np.diff(self.date) > HOLE)
        return self[holes[-1] + 1 :] if len(holes) else self

    def merged_with(self, newer: "Bars") -> "Bars":
        """The bars of both; `newer` wins on a shared date."""
        dates, rows = np.unique(np.concatenate([newer.date, self.date]), return_index=True)
        return Bars(dates, *np.hstack([newer.values(), self.values()])[:, rows])


class Action(NamedTuple):
    """A split (new shares per old one), or a payout (split-adjusted, in the quoted unit).

    Only a source gives a capital gain, or NaN for an amount that it can't state in that unit. A
    series has neither: its dividend is all that was paid on the day.
    """

    date: dt.date
    kind: Literal["split", "dividend", "capital_gain"]
    value: float
