"""Telling open, high, low, close and volume apart by their values, when no heading does."""

import numpy as np

from tickcone.arrays import Matrix, Vector
from tickcone.files.column import Column
from tickcone.files.dates import read_stamps
from tickcone.files.header import Header, usual_decimal
from tickcone.files.numbers import read_numbers
from tickcone.files.results import Options

_ENOUGH_ROWS = 10


def infer_places(
    header: Header, numeric: list[int], options: Options, strict: bool
) -> dict[str, int] | None:
    """The role of each of the `numeric` columns. If `strict`, only full bars are recognised."""
    if len(numeric) == 1 and not strict:
        return {"close": numeric[0]}
    numeric = numeric[:7]
    usual = usual_decimal(header)
    values = np.array(
        [
            read_numbers(_column(header, at), options.decimal, usual or "point").values
            for at in numeric
        ]
    )
    if len(numeric) == 2 and not strict and _is_volume(values[1], values[0]):
        return {"close": numeric[0], "volume": numeric[1]}
    # A time of day such as 000000 may come before the prices.
    for first in range(min(len(numeric) - 3, 2)):
        if roles := _bar_roles(header, values[first : first + 4], options):
            places = {role: numeric[first + index] for role, index in roles.items()}
            rest = numeric[first + 4 :]
            if len(rest) == 2 and not _is_volume(values[first + 4], values[first]):
                rest = rest[1:] if _is_volume(values[first + 5], values[first]) else rest
            return places | ({"volume": rest[0]} if rest else {})
    return None


def _column(header: Header, place: int) -> Column:
    return Column.of([row[place] if place < len(row) else "" for row in header.sample])


def _is_volume(values: Vector, prices: Vector) -> bool:
    known = np.isfinite(values)
    return bool((values[known] % 1 == 0).all() and (values > 10 * np.abs(prices)).mean() > 0.5)


def _bar_roles(header: Header, prices: Matrix, options: Options) -> dict[str, int] | None:
    complete = np.isfinite(prices).all(axis=0)
    prices = prices[:, complete]
    if not prices.size:
        return None
    # Where columns tie, the usual order of open, high, low and close wins.
    tops, bottoms = (prices == prices.max(0)).mean(1), (prices == prices.min(0)).mean(1)
    high = max((1, 2, 0, 3), key=lambda index: tops[index])
    low = max((i for i in (2, 3, 1, 0) if i != high), key=lambda index: bottoms[index])
    narrow = prices[high] - prices[low] <= 0.25 * np.abs(prices[high])
    if min(tops[high], bottoms[low], narrow.mean()) < 0.9:
        return None
    first, last = (index for index in range(4) if index not in (high, low))
    if prices.shape[1] >= _ENOUGH_ROWS:
        clock = read_stamps(_column(header, header.date), options.date_order).clock
        prices = prices[:, np.argsort(clock[complete], kind="stable")]
        # An open lies near the close before it; a close is two days' trading from the open before.
        forward = np.median(np.abs(prices[first, 1:] - prices[last, :-1]))
        backward = np.median(np.abs(prices[last, 1:] - prices[first, :-1]))
        if backward < 0.7 * forward:
            first, last = last, first
        elif (high, low) != (1, 2) and forward >= 0.7 * backward:
            return None
    elif (high, low) != (1, 2):
        return None
    return {"open": first, "high": high, "low": low, "close": last}
