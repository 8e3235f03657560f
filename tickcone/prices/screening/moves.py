"""Moves from close to close, and the evidence that a large one really happened."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Indices, Mask, Matrix, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.scaling import log_moves, payout_falls

HUGE = float(np.log(1.8))
_NEIGHBOURS = 10
_STANDS_OUT = 6
_LONGEST_GAP = np.timedelta64(31, "D")  # anything can happen in a longer one
_NEAR_ZERO = 0.25


class Moves:
    """`size[i]` is the log move into bar i, or NaN where none can be judged.

    A fall that a payout explains is no move.
    """

    def __init__(self, bars: Bars, payouts: Sequence[Action]) -> None:
        self.bars, self.payouts = bars, payouts
        self.size = log_moves(bars.close)
        if payouts:
            rest = self.size + payout_falls(bars, payouts)
            self.size = np.where(np.abs(rest) < -0.35 * self.size, rest, self.size)
        self.size[1:][np.diff(bars.date) > _LONGEST_GAP] = np.nan

    def usual(self, rows: Indices) -> Vector:
        """The mean size of the ordinary moves around each row; 0 if there are none."""
        around = np.abs(_around(self.size, rows))
        ordinary = (around > 0) & (around < HUGE)
        usual: Vector = np.where(ordinary, around, 0).sum(1) / np.maximum(ordinary.sum(1), 1)
        return usual

    def abnormal(self) -> Indices:
        """The rows of huge moves that are out of character for the series."""
        rows = np.flatnonzero(np.abs(self.size) >= HUGE)
        stands_out = np.abs(self.size[rows]) > _STANDS_OUT * self.usual(rows)
        return rows[stands_out & ~self.near_zero(rows)]

    def near_zero(self, rows: Indices) -> Mask:
        """Near zero, yields (which have no volume) and penny shares double and halve freely."""
        close = self.bars.close
        level = np.minimum(close[rows], close[rows - 1])
        traded = (_around(self.bars.volume, rows) > 0).any(axis=1)
        usual = self.usual(rows)
        steady = (usual > 0) & (usual < 0.01)  # as a small exchange rate is
        hundredfold = (np.abs(self.size[rows]) > np.log(80)) & (usual < 0.05)
        crossing = (_around(close, rows) < 0).any(axis=1)
        one_tick = (level < 0.05) & (np.abs(self.size[rows]) < 1.2) & ((usual == 0) | (usual > 0.1))
        near: Mask = crossing | one_tick | ((level < _NEAR_ZERO) & ~traded & ~steady & ~hundredfold)
        return near

    def surge(self, rows: Indices) -> Vector:
        """Each row's volume over the median of the rows before it; 0 if either is unknown."""
        before = _around(self.bars.volume, rows)[:, :_NEIGHBOURS]
        before = np.sort(np.where(before > 0, before, np.inf), axis=1)
        usual = before[np.arange(len(rows)), np.isfinite(before).sum(axis=1) // 2]
        surge: Vector = np.nan_to_num(self.bars.volume[rows] / usual)
        return surge

    def within_range(self, rows: Indices) -> Mask:
        """False where the bar's own high or low contradicts its close."""
        close, high, low = self.bars.close[rows], self.bars.high[rows], self.bars.low[rows]
        return ~(((close > 1.1 * high) & (high > 0)) | (close < 0.9 * low))

    def traded_through(self, rows: Indices) -> Mask:
        """Whether the bar opened nearer the previous close and its range covers the move."""
        opening, close = self.bars.open[rows], self.bars.close
        nearer = np.abs(opening - close[rows - 1]) < np.abs(opening - close[rows])
        return nearer & (opening > 0) & np.isfinite(self.bars.high[rows]) & self.within_range(rows)


def _around(values: Vector, rows: Indices) -> Matrix:
    """The values shortly before and after each row, but not at it; NaN past the ends."""
    places = rows[:, None] + np.delete(np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1), _NEIGHBOURS)
    return np.where(
        (places >= 0) & (places < len(values)), values.take(places, mode="clip"), np.nan
    )
