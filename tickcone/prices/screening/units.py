"""Prices that flip between a currency and its subunit, as pounds and pence, or dinars and fils."""

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.prices.bars import Bars
from tickcone.prices.currencies import SUBUNIT_FACTORS
from tickcone.prices.remedies import mended
from tickcone.prices.screening.moves import Moves
from tickcone.prices.screening.spikes import LONGEST_SPIKE

_TOLERANCE = 0.25
_SETTLED = 20  # bars after which a change of unit is taken to be lasting
_COLLAPSE_SURGE = 10


def is_flip(sizes: Vector, factors: tuple[int, ...] = SUBUNIT_FACTORS) -> Mask:
    near: Mask = (np.abs(np.abs(sizes)[:, None] - np.log(factors)) < _TOLERANCE).any(axis=1)
    return near


def on_one_unit(
    moves: Moves, trusted: Mask, incoming: Mask, subunits: int
) -> tuple[Bars, list[str]]:
    """`subunits` is 100 or 1,000 where the prices are meant to be in pence, fils or the like."""
    bars = moves.bars
    found = ((one, _flips(moves, trusted, one, subunits)) for one in SUBUNIT_FACTORS)
    factor, rows = max(found, key=lambda pair: len(pair[1]))
    steps = np.zeros(len(bars), np.intp)
    steps[rows] = np.sign(moves.size[rows])
    units = np.cumsum(steps)
    if not len(rows) or np.ptp(units) > 2:
        return bars, []
    excess = np.where(trusted, 0, units - _right_unit(units, rows, trusted, factor == subunits))
    close = _shifted(bars.close, excess, factor)
    opening, high, low = (
        _beside(close, prices, excess, factor) for prices in (bars.open, bars.high, bars.low)
    )
    changed = bars.date[incoming & (excess != 0)]
    pair = "pounds and pence" if factor == 100 else "dinars and fils"
    notes: list[str] = [
        mended(
            f"The prices of {len(changed)} of the days from {first} to {changed[-1]} were "
            f"{factor:,} times too small or large, as when {pair} are mixed, and were put on the "
            "others' unit."
        )
        for first in changed[:1]
    ]
    return Bars(bars.date, opening, high, low, close, bars.volume), notes


def _flips(moves: Moves, trusted: Mask, factor: int, subunits: int) -> Indices:
    jumps = moves.abnormal()
    rows: Indices = jumps[
        is_flip(moves.size[jumps], (factor,)) & ~(trusted[jumps] & trusted[jumps - 1])
    ]
    if factor == subunits == 1000:
        return rows
    if factor == 1000:  # So few markets have thousandths that a brief step is likelier a bad print.
        brief = np.diff(rows) <= LONGEST_SPIKE
        rows = np.setdiff1d(rows, [rows[1:][brief], rows[:-1][brief]])
    # A share can lose 99% in a day, but only once, and not quietly.
    collapsed = (
        len(rows) == 1 and moves.size[rows[0]] < 0 and moves.surge(rows)[0] >= _COLLAPSE_SURGE
    )
    return rows[:0] if collapsed else rows


def _right_unit(units: Indices, flips: Indices, trusted: Mask, in_subunits: bool) -> int:
    if trusted.any():
        return int(units[trusted][-1])
    # Exchanges that mix the two quote in the subunit, which gives the larger numbers.
    values, counts = np.unique(units, return_counts=True)
    if in_subunits and len(values) == 2 and counts[-1] >= _SETTLED:
        return int(values[-1])
    if len(units) - flips[-1] >= _SETTLED:
        return int(units[-1])
    return int(values[-1] if 3 * counts[-1] > len(units) else values[counts.argmax()])


def _shifted(prices: Vector, excess: Indices, factor: float) -> Vector:
    shifted: Vector = prices / factor ** np.maximum(excess, 0) * factor ** np.maximum(-excess, 0)
    return shifted


def _beside(close: Vector, prices: Vector, excess: Indices, factor: int) -> Vector:
    """An open, high or low on its close's unit, since a flip can come in the middle of a bar."""
    prices = _shifted(prices, excess, factor)
    known = (prices > 0) & (close > 0)
    apart = np.log(np.where(known, prices, 1)) - np.log(np.where(known, close, 1))
    flipped = np.where(is_flip(apart, (factor,)), np.sign(apart), 0).astype(np.intp)
    return _shifted(prices, flipped, factor)
