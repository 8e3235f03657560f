"""Splits that nobody declared: the price steps for good, and the volume steps the other way."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.prices.bars import Bars
from tickcone.prices.screening.moves import Moves
from tickcone.prices.screening.spikes import LONGEST_SPIKE
from tickcone.prices.screening.units import is_flip

_NEIGHBOURS = 20
_FEWEST_BEFORE = 3
_MOST_SPLITS = 20  # More such steps than this are something else.
_LONGEST_WEEKEND = np.timedelta64(6, "D")
_SURE_RISE = log(3)
_ALIKE = 0.05
_COINS_LEAST_SPLIT = log(8)
_A_YEAR = 365


class Step(NamedTuple):
    row: int
    ratio: float  # new shares per old one
    has_lasted: bool
    # Like steps that the volume doesn't bear out. To adjust for only some would fit no scale.
    doubts: tuple[int, ...] = ()


def undeclared_splits(moves: Moves, subunits: int) -> list[Step]:
    jumps, bars = moves.abnormal(), moves.bars
    if not len(jumps):
        return []
    edges = np.concatenate([[0], jumps, [len(bars)]])
    starts, stops, size = edges[:-2], edges[2:], moves.size[jumps]
    has_lasted = stops - jumps > LONGEST_SPIKE
    flips = is_flip(size)
    flips &= (len(np.unique(np.sign(size[flips]))) > 1) | ((subunits > 1) & (size < 0))
    possible = (
        (jumps - starts >= np.where(starts, LONGEST_SPIKE + 1, _FEWEST_BEFORE))
        & (has_lasted | (stops == len(bars)))
        & (bars.date[jumps] - bars.date[jumps - 1] <= _LONGEST_WEEKEND)
        & ~moves.traded_through(jumps)
        & moves.within_range(jumps)
        & ~flips
        & (np.abs(size) > _least_split(bars))
    )
    rows, starts, stops = jumps[possible], starts[possible], stops[possible]
    fits, noise = _volume_follows(moves, rows, starts, stops)
    if fits.sum() > _MOST_SPLITS:
        return []
    steps: list[Step] = []
    for row, daily, lasted in zip(rows[fits], noise[fits], has_lasted[possible][fits], strict=True):
        if ratio := _ratio(-moves.size[row], daily, steps):
            alike = ~fits & has_lasted[possible] & (np.abs(moves.size[rows] + log(ratio)) < _ALIKE)
            is_sure = not lasted or abs(log(ratio)) > _SURE_RISE
            doubts = () if is_sure else tuple(rows[alike].tolist())
            steps.append(Step(int(row), ratio, bool(lasted), doubts))
    return steps


def _least_split(bars: Bars) -> float:
    """A coin's volume is mostly given in money, so it rises in a crash as a share's at a split."""
    trades_on_saturdays = np.is_busday(bars.date[-_A_YEAR:], weekmask="Sat").mean() > 0.08
    return _COINS_LEAST_SPLIT if trades_on_saturdays else 0


def _volume_follows(
    moves: Moves, rows: Indices, starts: Indices, stops: Indices
) -> tuple[Mask, Vector]:
    """Whether as much money changes hands as before each row; and the daily noise before it.

    A real leap brings more trade, so a great rise on less is never real. A crash can leave the
    turnover as it was, but not on its own day, and it makes for a wide bar and wild days after.
    """
    bars, size = moves.bars, moves.size[rows]
    earlier, later = (rows[:, None] + np.arange(_NEIGHBOURS) - back for back in (_NEIGHBOURS, 0))
    before, after = earlier >= starts[:, None], later < stops[:, None]
    volume = np.log(np.where(bars.volume > 0, bars.volume, np.nan))
    (was, traded_before), (now, traded_after) = (
        _median(volume, places, inside) for places, inside in ((earlier, before), (later, after))
    )
    sizes = np.abs(moves.size)
    noise = 1.5 * _median(sizes, earlier, earlier > starts[:, None])[0]
    since = 1.5 * _median(sizes, later[:, 1:], after[:, 1:])[0]
    lasting, that_day = np.abs(now - was + size), np.abs(volume[rows] - was + size)

    wide = bars.high[rows] > bars.low[rows] * np.exp(np.fmax(6 * noise, 0.05))
    quiet = ~wide & ~(since > 3 * noise + 0.01) & (that_day < log(2.5))
    fits = np.where(
        size > _SURE_RISE,
        (lasting < np.minimum(size / 2, _SURE_RISE)) & (volume[rows] < was),
        (lasting < np.minimum(np.abs(size) / 2, log(1.8))) & quiet,
    )
    return fits & (np.minimum(traded_before, traded_after) >= 0.8), np.nan_to_num(noise)


def _median(values: Vector, places: Indices, inside: Mask) -> tuple[Vector, Vector]:
    """Of each row's values `inside`, the median and the share that is known."""
    taken = np.sort(np.where(inside, values.take(places, mode="clip"), np.nan))
    count = np.isfinite(taken).sum(axis=1)
    return taken[np.arange(len(taken)), count // 2], count / np.maximum(inside.sum(axis=1), 1)


def _ratio(fall: float, noise: float, earlier: list[Step]) -> float | None:
    """The roundest ratio that leaves an ordinary move on that day."""
    factor = exp(abs(fall))
    undone = [max(one.ratio, 1 / one.ratio) for one in earlier[-1:] if log(one.ratio) * fall < 0]
    near, far = 2 * noise + 0.002, 4 * noise + 0.02
    choices = [(one, far) for one in undone]
    choices += [(unit * round(factor / unit), near) for unit in (50, 5, 1, 0.5)]
    choices.append((round(factor), far))
    if -fall > _SURE_RISE:
        choices.append((round(factor, 1), far))
    for ratio, tolerance in choices:
        if ratio and abs(log(ratio / factor)) <= tolerance:
            return ratio if fall > 0 else 1 / ratio
    return None
