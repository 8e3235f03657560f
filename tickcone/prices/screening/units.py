"""Prices that flip between a currency and its hundredths, as pounds and pence."""

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.prices.bars import Bars
from tickcone.prices.screening.moves import Moves

_HUNDREDFOLD = np.log(100)
_TOLERANCE = 0.25
_SETTLED = 20  # bars after which a change of unit is taken to be lasting
_COLLAPSE_SURGE = 10


def on_one_unit(moves: Moves, trusted: Mask, incoming: Mask) -> tuple[Bars, list[str]]:
    bars, rows = moves.bars, _flips(moves, trusted)
    steps = np.zeros(len(bars), np.intp)
    steps[rows] = np.sign(moves.size[rows])
    units = np.cumsum(steps)
    if not len(rows) or np.ptp(units) > 2:
        return bars, []
    excess = np.where(trusted, 0, units - _right_unit(units, rows, trusted))
    close = _shifted(bars.close, excess)
    opening, high, low = (
        _beside(close, prices, excess) for prices in (bars.open, bars.high, bars.low)
    )
    changed = bars.date[incoming & (excess != 0)]
    notes = [
        f"The prices of {len(changed)} of the days from {first} to {changed[-1]} were 100 times "
        "too small or large, as when pounds and pence are mixed, and were put on the others' "
        "unit. Use screen=false to keep them as given."
        for first in changed[:1]
    ]
    return Bars(bars.date, opening, high, low, close, bars.volume), notes


def _flips(moves: Moves, trusted: Mask) -> Indices:
    jumps = moves.abnormal()
    hundredfold = np.abs(np.abs(moves.size[jumps]) - _HUNDREDFOLD) < _TOLERANCE
    rows: Indices = jumps[hundredfold & ~(trusted[jumps] & trusted[jumps - 1])]
    # A share can lose 99% in a day, but only once, and not quietly.
    collapsed = (
        len(rows) == 1 and moves.size[rows[0]] < 0 and moves.surge(rows)[0] >= _COLLAPSE_SURGE
    )
    return rows[:0] if collapsed else rows


def _right_unit(units: Indices, flips: Indices, trusted: Mask) -> int:
    if trusted.any():
        return int(units[trusted][-1])
    if len(units) - flips[-1] >= _SETTLED:
        return int(units[-1])
    # Exchanges that mix the two quote in hundredths, which are the larger numbers.
    values, counts = np.unique(units, return_counts=True)
    return int(values[-1] if 3 * counts[-1] > len(units) else values[counts.argmax()])


def _shifted(prices: Vector, excess: Indices) -> Vector:
    shifted: Vector = prices / 100.0 ** np.maximum(excess, 0) * 100.0 ** np.maximum(-excess, 0)
    return shifted


def _beside(close: Vector, prices: Vector, excess: Indices) -> Vector:
    """An open, high or low on its close's unit, since a flip can come in the middle of a bar."""
    prices = _shifted(prices, excess)
    known = (prices > 0) & (close > 0)
    apart = np.log(np.where(known, prices, 1)) - np.log(np.where(known, close, 1))
    flipped = np.abs(np.abs(apart) - _HUNDREDFOLD) < _TOLERANCE
    return _shifted(prices, np.where(flipped, np.sign(apart), 0).astype(np.intp))
