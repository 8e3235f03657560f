"""A column of dates in any common spelling, read in one order of day, month and year."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.files.column import Column, shape_of
from tickcone.files.date_order import choose_reading
from tickcone.files.date_spellings import DateSpelling, Part, date_spelling
from tickcone.files.numbers import read_numbers
from tickcone.files.results import DateOrder

DAY = 86_400
_FIRST, _END = np.array(["1800", "2200"], "datetime64[D]").astype(float)
_SPREADSHEET_1970 = 25_569
_FEWEST_JUDGED = 8
_UNIX_UNITS = [1e10, 1e13, 1e16]  # from each on, a count is in a thousandth of the unit before
_COUNT = re.compile(r"\s*-?(0+)(?:\.0+)?(?:[eE]\+?0+)?\s*")
_PLAUSIBLE_DIGITS = re.compile(
    r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?|(1\d|[3-9])\d{8}(\d{3})*(\.0+)?"
)

_Group = tuple[str, Indices, DateSpelling]


@dataclass(frozen=True)
class Stamps:
    """Seconds since 1970 by the clock as written, and that clock's lead on UTC; NaN if unknown."""

    clock: Vector
    offset: Vector

    def __getitem__(self, rows: Mask | Indices) -> "Stamps":
        return Stamps(self.clock[rows], self.offset[rows])


def is_date(cell: str) -> bool:
    """Whether a cell looks like a date even with no heading to say so."""
    if cell.replace(".", "", 1).isdecimal():
        return bool(_PLAUSIBLE_DIGITS.fullmatch(cell))
    return date_spelling(shape_of(cell)) is not None


def are_mere_amounts(cells: list[str]) -> bool:
    """A turnover can have the size of Unix time, but is neither in order nor in whole minutes."""
    counts = [one for one in cells if is_date(one) and one.replace(".", "", 1).isdecimal()]
    numbers = np.array([one for one in counts if len(one) > 8], float)
    if len(numbers) < _FEWEST_JUDGED or np.mean(numbers % 60 == 0) > 0.5:
        return False
    steps = np.diff(numbers)
    return bool(min(np.mean(steps > 0), np.mean(steps < 0)) > 0.2)


def read_stamps(column: Column, order: DateOrder | None) -> Stamps:
    shapes = list(column.shapes())
    counts = _counts(column, shapes)
    if counts is not None:
        stamps = _counted(counts)
    else:
        groups = [(shape, rows, found) for shape, rows in shapes if (found := date_spelling(shape))]
        days = _days(column, groups, order) if order else _days_in_best_order(column, groups)
        stamps = Stamps(days * DAY, np.full(len(column), np.nan))
        for shape, rows, spelling in groups:
            if spelling.time:
                _add_time(stamps, column, rows, shape, spelling.time)
    stamps.clock[(stamps.clock < _FIRST * DAY) | (stamps.clock >= _END * DAY)] = np.nan
    return stamps


def _counts(column: Column, shapes: list[tuple[str, Indices]]) -> Vector | None:
    """The column's numbers, if it counts days or seconds rather than spelling dates out."""
    counted = spelled = 0
    for shape, rows in shapes:
        count = _COUNT.fullmatch(shape)
        if count and len(count[1]) not in (6, 8) and not _is_compact_time(column[rows[0]]):
            counted += len(rows) * (len(count[1]) > 4 or "e" in shape.lower())
        elif date_spelling(shape):
            spelled += len(rows)
    return read_numbers(column, "point", None).values if counted > spelled else None


def _is_compact_time(cell: str) -> bool:
    return len(cell) in (12, 14) and bool(re.match(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]", cell))


def _counted(counts: Vector) -> Stamps:
    """Spreadsheet serial days, or Unix time in seconds down to nanoseconds."""
    sizes = np.sort(np.abs(counts[np.isfinite(counts)]))
    size = sizes[len(sizes) // 2] if len(sizes) else 0
    if size < 100_000:
        days = np.where(counts > 10_000, counts - _SPREADSHEET_1970, np.nan)
        return Stamps(np.round(days * DAY), np.full(len(counts), np.nan))
    unit = 1000.0 ** np.searchsorted(_UNIX_UNITS, size)
    # Some vendors change from seconds to milliseconds, or on to microseconds, part of the way.
    seconds = counts / unit
    if size / unit > 1e9:
        seconds = counts / 1000.0 ** np.searchsorted(_UNIX_UNITS, np.abs(counts))
        seconds[np.abs(counts) < 100_000] = np.nan
    return Stamps(np.floor(seconds), np.zeros(len(counts)))


def _number(column: Column, shape: str, rows: Indices, part: Part) -> Indices:
    return np.full(len(rows), part) if isinstance(part, int) else column.integers(shape, rows, part)


def _days(column: Column, groups: list[_Group], order: DateOrder) -> Vector:
    days = np.full(len(column), np.nan)
    for shape, rows, spelling in groups:
        if parts := spelling.readings.get(order):
            year, month, day = (_number(column, shape, rows, part) for part in parts)
            if isinstance(parts[0], range) and len(parts[0]) == 2:
                year += np.where(year + 2000 <= datetime.now(UTC).year + 1, 2000, 1900)
            months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
            dates = months.astype("datetime64[D]") + (day - 1)
            real = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
            days[rows] = np.where(
                real & (year >= 1800) & (year < 2200), dates.astype(float), np.nan
            )
    return days


def _days_in_best_order(column: Column, groups: list[_Group]) -> Vector:
    if all(len(s.readings) == 3 and len(set(s.readings.values())) == 1 for *_, s in groups):
        return _days(column, groups, "ymd")
    return choose_reading(column, {o: _days(column, groups, o) for o in get_args(DateOrder)})


def _add_time(
    stamps: Stamps, column: Column, rows: Indices, shape: str, time: re.Match[str]
) -> None:
    hour, minute, second, zone_hour, zone_minute = (
        _number(column, shape, rows, range(*time.span(name)) if time[name] else 0)
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    if time["half"]:
        hour = hour % 12 + (12 if time["half"][0] in "pP" else 0)
    real = (hour < 24) & (minute < 60) & (second < 60) & (zone_hour <= 14)
    stamps.clock[rows] += np.where(real, hour * 3600 + minute * 60 + second, np.nan)
    if time["sign"] or time["utc"]:
        lead = zone_hour * 3600 + zone_minute * 60
        stamps.offset[rows] = -lead if time["sign"] == "-" else lead
