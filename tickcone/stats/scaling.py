"""Column scaling. A scaler is fitted on some rows and can then be applied to any."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from tickcone.arrays import Matrix, Vector
from tickcone.errors import BadInput


class Scaler(NamedTuple):
    """x ↦ (x − offset)/width for each column. A constant column has width 1."""

    offset: Vector
    width: Vector

    @classmethod
    def minmax(cls, rows: Matrix) -> Self:
        """Ignores NaN. A column with no value at all scales to NaN."""
        low = np.fmin.reduce(rows)
        width = np.fmax.reduce(rows) - low
        return cls(low, np.where(width > 0, width, 1))

    @classmethod
    def zscore(cls, rows: Matrix) -> Self:
        """The standard deviation has divisor n − 1."""
        span = cls.minmax(rows)
        within = span.apply(rows)  # from 0 to 1, so squares neither overflow nor vanish
        spread = within.std(axis=0, ddof=1)
        mean = span.offset + span.width * within.mean(axis=0)
        return cls(mean, np.where(spread > 0, spread * span.width, 1))

    def apply(self, rows: Matrix) -> Matrix:
        return (rows - self.offset) / self.width


def require_variation(rows: Matrix, names: Sequence[str]) -> None:
    constant = np.ptp(rows, axis=0) == 0
    if constant.any():
        raise BadInput(
            f"{names[constant.argmax()]} is constant over these dates, so there is nothing to "
            "measure in it. Use other columns or a wider range of dates."
        )
