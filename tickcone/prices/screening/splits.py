"""Declared splits that the prices are not adjusted for, or only in part."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.prices.bars import Action
from tickcone.prices.scaling import products_after, split_name
from tickcone.prices.screening.moves import Moves

_SMALLEST = np.log(1.15)
_BARS_AFTER = 5
_LONGEST_STRETCH = 500


def unadjusted_splits(
    moves: Moves, splits: Sequence[Action], incoming: Mask
) -> tuple[Vector, list[str]]:
    """What to divide each bar's prices by, so that no split is left as a step."""
    days = moves.bars.date
    steps = np.ones(len(days))
    notes = []
    for split in splits:
        size = float(np.log(split.value))
        row = int(np.searchsorted(days, np.datetime64(split.date)))
        too_late = row == len(days) and (split.date - days[-1].item()).days > 7
        if abs(size) < _SMALLEST or too_late or (row == 0 and days[0].item() != split.date):
            continue
        rows = _steps_of(moves, row, size, taken=steps)
        steps[rows] = np.where(moves.size[rows] * size < 0, split.value, 1 / split.value)
        if len(rows) and incoming[: rows.max()].any():
            notes.append(
                f"Prices before {days[rows.max()]} were not all adjusted for the "
                f"{split_name(split.value)} split of {split.date}, and now are."
            )
    return products_after(steps)[1:], notes


def _steps_of(moves: Moves, row: int, size: float, taken: Vector) -> Indices:
    """The rows where the prices step by this split, in either direction."""
    # The larger the split, the less likely that a real move nearby has just its size.
    reach = 60 if abs(size) > 1 else 10 if abs(size) > 0.6 else 1
    start = max(row - reach, 1)
    near = np.arange(start, min(row + min(reach, _BARS_AFTER) + 1, len(moves.size)))
    near = _matching(moves, near[taken[near] == 1], row, size)
    balance = np.sign(moves.size[near]).sum()
    if not balance:
        return near
    # An unadjusted stretch may have begun long before, with the opposite step.
    earlier = np.arange(max(start - _LONGEST_STRETCH, 1), start)
    earlier = _matching(moves, earlier[taken[earlier] == 1], row, size)[-1:]
    opposite = (moves.size[earlier] * balance < 0) & (abs(size) > 0.6)
    return np.append(earlier[opposite], near)


def _matching(moves: Moves, rows: Indices, split_row: int, size: float) -> Indices:
    error = np.abs(np.abs(moves.size[rows]) - abs(size))
    on_the_day = (rows == split_row) & (moves.size[rows] * size < 0)
    fits = error < np.where(on_the_day, 0.35 * abs(size), min(0.2 * abs(size), 0.15))
    rows, on_the_day = rows[fits], on_the_day[fits]
    if not len(rows):
        return rows
    stands_out = np.abs(moves.size[rows]) > 5 * moves.usual(rows)
    # Raw volume grows by the split's ratio; a real crash brings far more.
    quiet = moves.surge(rows) < 3 * np.exp(np.maximum(-moves.size[rows], 0))
    matches: Mask = (on_the_day & (abs(size) > 0.6)) | (stands_out & quiet)
    return rows[matches]
