"""What every forecaster takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Moments
from tickcone.prices.bars import Bars

if TYPE_CHECKING:
    from tickcone.models.market import Market

LEVELS = np.array([0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975])
MEDIAN = 4  # its place in LEVELS
MIN_BARS = 60
AT_THE_CLOSE = np.timedelta64(0, "m")


@dataclass(frozen=True)
class History:
    """One ticker's past. Every close is above zero; the other columns may hold anything."""

    bars: Bars
    closed_at: Moments
    # Outside series that `classic` reads, shaped (bar, series), each as known on that bar's day.
    factors: Matrix | None = None
    # How long before `closed_at` the close may have been fixed. What came since is its future.
    fixed_early: np.timedelta64 = AT_THE_CLOSE

    def before(self, day: np.datetime64 | None) -> "History":
        """The part dated before `day`; all of it for None."""
        rows = slice(None if day is None else np.searchsorted(self.bars.date, day))
        factors = None if self.factors is None else self.factors[rows]
        return History(self.bars[rows], self.closed_at[rows], factors, self.fixed_early)


class Forecaster(Protocol):
    def predict(
        self, history: History, market: "Market", origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        """Quantiles of the log return, shaped (origin, horizon, level), finite and in order.

        `origins` are ascending bar numbers from MIN_BARS - 1 on. The answer for one of them uses
        nothing that became known after that bar closed.
        """
