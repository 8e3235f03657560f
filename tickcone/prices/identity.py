"""Tells when incoming bars are another security's than the stored ones."""

import numpy as np

from tickcone.arrays import Vector
from tickcone.prices.bars import Bars
from tickcone.prices.reconcile import Overlap
from tickcone.prices.scaling import log_moves
from tickcone.prices.screening.moves import HUGE

_FEWEST_SHARED = 5
_ROUNDING = 5e-4
_UNRELATED = 0.2  # the size of the ratio's moves, beside the prices' own
_LONGEST_CLOSURE = np.timedelta64(10, "D")
_NEIGHBOURS = 60
_QUIETEST = 0.01
_BEYOND_CHANCE = 5  # standard deviations


def ordinary_move(bars: Bars) -> float:
    """A log move that could pass for an ordinary day's."""
    return max(5 * _typical(log_moves(bars.close)), 0.02)


def is_unrelated(overlap: Overlap) -> bool:
    """The prices stand elsewhere and move otherwise. A split or another unit gives one factor."""
    if len(overlap) < _FEWEST_SHARED or not overlap.disagrees.any():
        return False
    own = [_typical(log_moves(bars.close)) for bars in (overlap.stored, overlap.incoming)]
    moves_otherwise = _typical(log_moves(overlap.ratio)) > max(_UNRELATED * sum(own) / 2, _ROUNDING)
    return moves_otherwise and _typical(np.log(overlap.ratio)) > ordinary_move(overlap.stored)


def would_splice_another(stored: Bars, incoming: Bars) -> bool:
    """Whether `incoming` overwrites a part of `stored` with prices that are plainly not its own.

    Bars that fit the stored ones around them better than those they replace are a correction.
    """
    if not is_unrelated(overlap := Overlap.of(stored, incoming)):
        return False
    old, new, noise = overlap.stored, overlap.incoming, ordinary_move(stored)
    seams = (
        (stored.close[stored.date < old.date[0]][-1:], 0),
        (stored.close[stored.date > old.date[-1]][:1], -1),
    )
    mended = [
        _distance(neighbour[0], new.close[edge])
        < min(noise, _distance(neighbour[0], old.close[edge]) - noise)
        for neighbour, edge in seams
        if len(neighbour)
    ]
    return bool(mended) and not all(mended)


def has_lapsed(earlier: Bars, later: Bars) -> bool:
    """Whether `later` starts after `earlier` ends, and later than holidays would explain."""
    return bool(len(earlier) and len(later) and later.date[0] - earlier.date[-1] > _LONGEST_CLOSURE)


def resumes_elsewhere(earlier: Bars, later: Bars) -> bool:
    """Whether the prices resume, after a lapse, much further away than they could have walked."""
    if not has_lapsed(earlier, later):
        return False
    sides = (earlier.close[-_NEIGHBOURS:], later.close[:_NEIGHBOURS])
    daily = max(1.5 * max(_typical(log_moves(close)) for close in sides), _QUIETEST)
    walk = daily * np.sqrt(np.busday_count(earlier.date[-1], later.date[0]))
    return bool(_distance(earlier.close[-1], later.close[0]) > max(HUGE, _BEYOND_CHANCE * walk))


def describe_seam(earlier: Bars, later: Bars) -> str:
    return (
        f"end at {earlier.close[-1]:g} on {earlier.date[-1]} and resume at {later.close[0]:g} on "
        f"{later.date[0]}"
    )


def _distance(one: float, other: float) -> float:
    return float(abs(np.log(one / other))) if min(one, other) > 0 else 0.0


def _typical(moves: Vector) -> float:
    sizes = np.abs(moves[np.isfinite(moves)])
    return float(np.median(sizes)) if len(sizes) else 0.0
