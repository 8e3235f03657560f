"""What a price's move on an ex-date says about the amount that was paid."""

import numpy as np

from tickcone.arrays import Days, Mask, Vector
from tickcone.prices.bars import Bars
from tickcone.prices.periods import Periods
from tickcone.prices.scaling import log_moves

_NEIGHBOURS = 30
_QUIETEST = 2e-4
_WITHOUT_NEIGHBOURS = 0.005
_WILDEST = 0.2  # A larger move is an event, and says nothing of ordinary days.
_FREEDOM = 4  # of Student's t, so that news on one ex-date can't outweigh all the others


class ExDays:
    """Every array has an entry for each date given. It is NaN where no move can be judged."""

    def __init__(self, bars: Bars, dates: Days) -> None:
        self._days = bars.date
        self._rows = np.searchsorted(bars.date, dates)
        close = np.concatenate([[np.nan], np.where(bars.close > 0, bars.close, np.nan), [np.nan]])
        self.before: Vector = close[self._rows]
        self.after: Vector = close[self._rows + 1]
        self.noise = self._noise(bars)

    def total_move(self, amounts: Vector | float) -> Vector:
        """The log return of a holder who was paid these amounts."""
        move: Vector = np.log((self.after + amounts) / self.before)
        return move

    def odds(self, amounts: Vector | float, over: Vector | float, least_noise: float = 0) -> Vector:
        """The log odds that the prices give these amounts over the others; 0 if they can't tell."""
        noise = np.maximum(self.noise, least_noise)
        one, other = (
            np.log1p((self.total_move(paid) / noise) ** 2 / _FREEDOM) for paid in (amounts, over)
        )
        odds: Vector = np.nan_to_num((_FREEDOM + 1) / 2 * (other - one))
        return odds

    def periods(self, chosen: Mask) -> Periods:
        """The days over which the chosen ones' moves took place."""
        return Periods.leading_to(
            self._days, np.isin(np.arange(len(self._days)), self._rows[chosen])
        )

    def _noise(self, bars: Bars) -> Vector:
        """The standard deviation of each move, going by the days around that paid nothing."""
        sizes = np.append(np.abs(log_moves(bars.close)), np.nan)
        sizes[self._rows] = np.nan
        ordinary = sizes < _WILDEST
        sums = np.zeros((2, len(sizes) + 1))
        np.cumsum([np.where(ordinary, sizes, 0), ordinary], axis=1, out=sums[:, 1:])
        first, last = np.clip(np.add.outer([-_NEIGHBOURS, _NEIGHBOURS], self._rows), 0, len(sizes))
        total, count = sums[:, last] - sums[:, first]
        daily = np.where(count > 2, 1.25 * total / np.maximum(count, 1), _WITHOUT_NEIGHBOURS)
        elapsed = np.append(np.diff(bars.date.astype(int), prepend=bars.date[:1].astype(int)), 0)
        sessions = np.maximum((elapsed[self._rows] - 2) * 5 / 7, 1)
        noise: Vector = np.maximum(daily, _QUIETEST) * np.sqrt(sessions)
        return noise
