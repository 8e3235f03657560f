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
    values = sample_values(header, numeric, options)
    if len(numeric) == 2 and not strict and is_volume(values[1], values[0]):
        return {"close": numeric[0], "volume": numeric[1]}
    # A time of day such as 000000 may come before the prices.
    for first in range(min(len(numeric) - 3, 2)):
        if roles := _bar_roles(header, values[first : first + 4], options):
            places = {role: numeric[first + index] for role, index in roles.items()}
            rest = numeric[first + 4 :]
            if len(rest) > 1 and _is_price(values[first + 4], values[first + roles["close"]]):
                rest = rest[1:]
            return places | ({"volume": rest[0]} if rest else {})
    return None


def sample_values(header: Header, places: list[int], options: Options) -> Matrix:
    """The numbers in the first rows, as (place, row)."""
    usual = usual_decimal(header) or "point"
    columns = (_column(header, place) for place in places)
    return np.array([read_numbers(column, options.decimal, usual).values for column in columns])


def _column(header: Header, place: int) -> Column:
    return Column.of([row[place] if place < len(row) else "" for row in header.sample])


def is_volume(values: Vector, prices: Vector) -> bool:
    known = np.isfinite(values)
    return bool((values[known] % 1 == 0).all() and (values > 10 * np.abs(prices)).mean() > 0.5)


def _is_price(values: Vector, close: Vector) -> bool:
    """An adjusted close or a day's average keeps step with the close, as no volume does."""
    known = (values > 0) & (close > 0)
    ratios = np.log(values[known] / close[known])
    return len(ratios) > 0 and np.median(ratios) < 0.5 and np.median(abs(ratios - ratios[0])) < 0.1


def _bar_roles(header: Header, prices: Matrix, options: Options) -> dict[str, int] | None:
    complete = np.isfinite(prices).all(axis=0)
    prices = prices[:, complete]
    if not prices.size:
        return None
    # Where columns tie, the usual order of open, high, low and close wins.
    tops, bottoms = (prices == prices.max(0)).mean(1), (prices == prices.min(0)).mean(1)
    high = max((1, 2, 0, 3), key=lambda index: tops[index])
    low = max((i for i in (2, 3, 1, 0) if i != high), key=lambda index: bottoms[index])
    if min(tops[high], bottoms[low]) < 0.9:
        return None
    # Of four tickers too, one may always be the dearest and one the cheapest, but by more.
    is_bar = (prices[high] - prices[low] <= 0.25 * np.abs(prices[high])).mean() >= 0.9
    first, last = (index for index in range(4) if index not in (high, low))
    if prices.shape[1] >= _ENOUGH_ROWS:
        clock = read_stamps(_column(header, header.date), options.date_order).clock
        prices = prices[:, np.argsort(clock[complete], kind="stable")]
        # An open lies near the close before it; a close is two days' trading from the open before.
        forward = np.median(np.abs(prices[first, 1:] - prices[last, :-1]))
        backward = np.median(np.abs(prices[last, 1:] - prices[first, :-1]))
        # However wild the days, an open lies nearer the close before it than that day's close.
        moves = np.median(np.abs(np.diff(prices[[first, last]])), axis=1)
        is_bar = is_bar or min(forward, backward) < moves.min()
        if backward < 0.7 * forward:
            first, last = last, first
        elif (high, low) != (1, 2) and forward >= 0.7 * backward:
            return None
    elif (high, low) != (1, 2):
        return None
    return {"open": first, "high": high, "low": low, "close": last} if is_bar else None
