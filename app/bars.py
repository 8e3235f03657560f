"""Daily bars and corporate actions, as every layer sees them."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, Self

import numpy as np

from app.arrays import Days, Indices, Mask, Matrix, Vector


@dataclass(frozen=True)
class Bars:
    """Split-adjusted bars on distinct, ascending dates.

    Every close is finite, though it may be zero or negative. Any other missing value is NaN.
    Volume is a whole number from 0 to 2**53.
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

    def between(self, start: date | None, end: date | None) -> "Bars":
        first = start and np.searchsorted(self.date, np.datetime64(start))
        stop = end and np.searchsorted(self.date, np.datetime64(end), side="right")
        return self[first:stop]

    def merged_with(self, newer: "Bars") -> "Bars":
        """The bars of both; `newer` wins on a shared date."""
        dates, rows = np.unique(np.concatenate([newer.date, self.date]), return_index=True)
        return Bars(dates, *np.hstack([newer.values(), self.values()])[:, rows])


class Action(NamedTuple):
    """A split (new shares per old one), or a dividend (split-adjusted, in the quoted unit)."""

    date: date
    kind: Literal["split", "dividend"]
    value: float
