"""Bad prints: jumps that are undone at once, zeros, and a last bar that nothing supports."""

import numpy as np

from tickcone.arrays import Indices, Mask
from tickcone.prices.remedies import held_back
from tickcone.prices.screening.moves import HUGE, Moves

LONGEST_SPIKE = 5
_SURGE = 3
_FIVEFOLD = np.log(5)
_STEPS_SEEN = 20


def bad_prints(moves: Moves, doubtful: Mask) -> dict[int, str]:
    """The reason to hold back each of the `doubtful` rows that is a bad print."""
    close = moves.bars.close
    reasons = {
        row: "The close is 0 among prices far from it, so it stands for a missing one."
        for row in _false_zeros(moves).tolist()
        if doubtful[row]
    }
    rows = np.delete(np.arange(len(close)), list(reasons))
    if reasons:
        moves = Moves(moves.bars[rows], moves.payouts)
    jumps = moves.abnormal()
    resume = 0
    for start in jumps.tolist():
        if start >= resume and (stop := _return_from(moves, start)):
            before, after = close[rows[start - 1]], close[rows[stop]]
            for row in rows[start:stop].tolist():
                reasons[row] = (
                    f"The close of {close[row]:g} between {before:g} and {after:g} looks like a "
                    f"bad print."
                )
            resume = stop + 1
    if resume < len(rows) and len(rows) - 1 in jumps and _is_unconfirmed(moves):
        reasons[int(rows[-1])] = (
            f"The jump from {close[rows[-2]]:g} to {close[rows[-1]]:g} on the last bar has no "
            f"surge in volume behind it. It will be stored if it comes again with a later bar "
            f"that confirms it."
        )
    return {row: held_back(reason) for row, reason in reasons.items() if doubtful[row]}


def unexplained_jumps(moves: Moves, new: Mask, held: list[int]) -> list[str]:
    """Tells of a fivefold jump that lasts with no trade behind it. Its cause can't be known."""
    rows = np.setdiff1d(moves.abnormal(), [*held, *(row + 1 for row in held)]).astype(np.intp)
    rows = rows[(np.abs(moves.size[rows]) > _FIVEFOLD) & (new[rows] | new[rows - 1])]
    rows = rows[moves.bars.volume[rows - 1] != 0]  # An untraded share can wake up anywhere.
    close = moves.bars.close
    return [
        f"The price jumps from {close[row - 1]:g} to {close[row]:g} on {moves.bars.date[row]}, "
        "with no split or trade to explain it. If that is not real, declare the split, or remove "
        "the bars on one side of it."
        for row in rows[-1:]
        if not _supported(moves, np.array([row]))
    ]


def _false_zeros(moves: Moves) -> Indices:
    """Zeros in a series that otherwise keeps well away from zero."""
    close = moves.bars.close
    zeros, priced = np.flatnonzero(close == 0), np.flatnonzero(close > 0)
    if not len(zeros) or len(priced) < len(zeros) or (close < 0).any():
        return zeros[:0]
    places = np.maximum(np.searchsorted(priced, zeros) - 1, 0)
    nearest, lately = priced[places], priced[np.maximum(places[:, None] - range(_STEPS_SEEN), 0)]
    level, largest_step = close[nearest], np.abs(np.diff(close[lately])).max(axis=1)
    # A yield gets to zero in steps like those it has been taking, or from a tick or two above it.
    out_of_reach = np.where(
        level >= 0.1, level > 4 * largest_step, (level > 20 * largest_step) & (largest_step > 0)
    )
    false: Mask = (level > 0.5) | out_of_reach | (moves.bars.volume[nearest] > 0)
    return zeros[false]


def _return_from(moves: Moves, start: int) -> int | None:
    """The row at which the price leaps back to where it was before `start`, if it does."""
    path = moves.size[start : start + LONGEST_SPIKE + 1]
    jump = abs(path[0])
    back = (np.abs(np.cumsum(path)) < min(0.3 * jump, HUGE / 2)) & (np.abs(path) > 0.7 * jump)
    if not back.any():
        return None
    stop = start + int(back.argmax())
    return None if _supported(moves, np.array([start, stop])) else stop


def _is_unconfirmed(moves: Moves) -> bool:
    recent = np.cumsum(moves.size[: -LONGEST_SPIKE - 2 : -1])
    seen_lately = (np.abs(recent) < HUGE / 2).any()
    return not seen_lately and not _supported(moves, np.array([len(moves.size) - 1]))


def _supported(moves: Moves, rows: Indices) -> bool:
    surged = (moves.surge(rows) >= _SURGE) & moves.within_range(rows)
    return bool(surged.all() or moves.traded_through(rows).all())
