"""Bad prints: jumps that are undone at once, zeros, and a last bar that nothing supports."""

import numpy as np

from tickcone.arrays import Indices, Mask
from tickcone.prices.screening.moves import HUGE, Moves

_LONGEST_SPIKE = 5
_SURGE = 3
_REMEDY = "Use screen=false to store it anyway."


def bad_prints(moves: Moves, doubtful: Mask) -> dict[int, str]:
    """The reason to hold back each of the `doubtful` rows that is a bad print."""
    close = moves.bars.close
    reasons = {
        row: f"The close is 0 among prices far from it, so it stands for a missing one. {_REMEDY}"
        for row in _false_zeros(moves).tolist()
        if doubtful[row]
    }
    rows = np.delete(np.arange(len(close)), list(reasons))
    if reasons:
        moves = Moves(moves.bars[rows])
    jumps = moves.abnormal()
    resume = 0
    for start in jumps.tolist():
        if start >= resume and (stop := _return_from(moves, start)):
            before, after = close[rows[start - 1]], close[rows[stop]]
            for row in rows[start:stop].tolist():
                reasons[row] = (
                    f"The close of {close[row]:g} between {before:g} and {after:g} looks like a "
                    f"bad print. {_REMEDY}"
                )
            resume = stop + 1
    if resume < len(rows) and len(rows) - 1 in jumps and _is_unconfirmed(moves):
        reasons[int(rows[-1])] = (
            f"The jump from {close[rows[-2]]:g} to {close[rows[-1]]:g} on the last bar has no "
            f"surge in volume behind it. It will be stored if it comes again with a later bar "
            f"that confirms it. {_REMEDY}"
        )
    return {row: reason for row, reason in reasons.items() if doubtful[row]}


def _false_zeros(moves: Moves) -> Indices:
    """Zeros in a series that otherwise keeps well away from zero."""
    close = moves.bars.close
    zeros, priced = np.flatnonzero(close == 0), np.flatnonzero(close > 0)
    if len(priced) <= len(zeros) or (close < 0).any():
        return zeros[:0]
    nearest = priced[np.maximum(np.searchsorted(priced, zeros) - 1, 0)]
    return zeros[(close[nearest] > 1) | (moves.bars.volume[nearest] > 0)]


def _return_from(moves: Moves, start: int) -> int | None:
    """The row at which the price leaps back to where it was before `start`, if it does."""
    path = moves.size[start : start + _LONGEST_SPIKE + 1]
    jump = abs(path[0])
    back = (np.abs(np.cumsum(path)) < min(0.3 * jump, HUGE / 2)) & (np.abs(path) > 0.7 * jump)
    if not back.any():
        return None
    stop = start + int(back.argmax())
    return None if _supported(moves, np.array([start, stop])) else stop


def _is_unconfirmed(moves: Moves) -> bool:
    recent = np.cumsum(moves.size[: -_LONGEST_SPIKE - 2 : -1])
    seen_lately = (np.abs(recent) < HUGE / 2).any()
    return not seen_lately and not _supported(moves, np.array([len(moves.size) - 1]))


def _supported(moves: Moves, rows: Indices) -> bool:
    surged = (moves.surge(rows) >= _SURGE) & moves.within_range(rows)
    return bool(surged.all() or moves.traded_through(rows).all())
