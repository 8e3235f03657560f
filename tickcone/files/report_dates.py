"""Files of report dates: a ticker, a date and, if known, whether it was before or after trading."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from tickcone import limits
from tickcone.advice import Advice
from tickcone.arrays import Vector
from tickcone.errors import BadInput, TooLarge
from tickcone.files.column import Column
from tickcone.files.date_order import ENOUGH_GAPS, day_gaps
from tickcone.files.dates import DAY, is_date, read_stamps
from tickcone.files.headings import role_of
from tickcone.files.remedies import DATE_ORDERS, NAME_ENCODING
from tickcone.files.results import DateOrder, Skipped
from tickcone.files.table import SEPARATORS, read_table, split_rows
from tickcone.files.text import HEAD_LINES, check_encoding, read_sheets
from tickcone.prices.reports import Report, Timing
from tickcone.prices.symbols import parse_symbol

_DATE_HEADING = re.compile(r"(report|earning|announce|release|result)[a-z]*(date|day)[a-z]*")
_TIMING_HEADING = re.compile(
    r"timing|when|hour|session|(report|earnings|call)*time(oftheday|ofday)?"
)
_TIMINGS: dict[Timing | None, re.Pattern[str]] = {
    # A report during trading moves that same day's close, as one before the open does.
    "before_open": re.compile(r"(before|during)[a-z]*|bmo|bto|dmh|(time)?pre(market|open)?|am"),
    "after_close": re.compile(r"(time)?(after|post)[a-z]*|amc|pm"),
    None: re.compile(r"|na|nan|null|none|unknown|tba|tbd|tns|tas|timenotsupplied"),
}
_CONFIRMED = re.compile(r"|true|yes|y|1(\.0)?|confirmed")
_ESTIMATED = re.compile(r"false|no|n|0(\.0)?|estimated?|unconfirmed")
_WEEK = 7


class ReportFile(NamedTuple):
    reports: dict[str, list[Report]]
    skipped: list[Skipped]


class _Header(NamedTuple):
    start: int  # the index of the first line of dates
    separator: str
    width: int
    places: dict[str, int]


def read_timing(cell: str) -> Timing | None:
    """Raises BadInput for what is no known spelling of one."""
    word = re.sub(r"[\W_]", "", cell.lower())
    for timing, spellings in _TIMINGS.items():
        if spellings.fullmatch(word):
            return timing
    raise BadInput(f"The timing {cell[:40]!r} is unknown. Use before_open, after_close or nothing.")


def is_confirmed(cell: str) -> bool:
    """Raises BadInput for what is neither a yes nor a no."""
    word = cell.strip().lower()
    if not (_CONFIRMED.fullmatch(word) or _ESTIMATED.fullmatch(word)):
        raise BadInput(f"{cell[:40]!r} under 'confirmed' is unknown. Use true, false or nothing.")
    return not _ESTIMATED.fullmatch(word)


def read_report_file(
    data: bytes, *, date_order: DateOrder | None = None, encoding: str | None = None
) -> ReportFile:
    """Each ticker's reports in the file's order, and the rows that can't be read. It has one."""
    if encoding:
        check_encoding(encoding)
    sheets = read_sheets(data, encoding, NAME_ENCODING)
    lines, header = next(((s.lines, h) for s in sheets for h in _headers(s.lines)), ([], None))
    if not header:
        raise BadInput(
            "No columns of tickers and dates were found. Head the file 'ticker,date,timing'."
        )
    table = read_table(lines, header.start, header.separator, header.width, header.places.values())
    if len(table.lines) > limits.REPORT_ROWS:
        raise TooLarge(f"The file has more than {limits.REPORT_ROWS:,} rows. Split it.")
    columns = {role: table.column(place) for role, place in header.places.items()}
    days = _days(columns["date"], date_order) if len(table.lines) else np.empty(0)
    found = ReportFile(defaultdict(list), [])
    for row, day in enumerate(days):
        cells = defaultdict(str, {role: column[row] for role, column in columns.items()})
        try:
            if np.isnan(day):
                raise BadInput(f"The date {cells['date'][:40]!r} can't be read.")
            date = np.datetime64(int(day), "D").item()
            report = Report(date, read_timing(cells["timing"]), is_confirmed(cells["confirmed"]))
            found.reports[parse_symbol(normalize("NFKC", cells["ticker"]))].append(report)
        except BadInput as refusal:
            found.skipped.append(Skipped(int(table.lines[row]), str(refusal)))
    if not found.reports:
        cause = "".join(f" Line {row.line}: {row.reason}" for row in found.skipped[:1])
        raise BadInput(f"No row has both a ticker and a date that can be used.{cause}")
    for symbol, reports in found.reports.items():
        _refuse_daily_dates(symbol, reports)
    return ReportFile(dict(found.reports), found.skipped)


def _refuse_daily_dates(symbol: str, reports: list[Report]) -> None:
    """A price file also has tickers and dates, and would replace the real reports."""
    gaps = day_gaps(np.array([report.date.toordinal() for report in reports], float))
    if len(gaps) >= ENOUGH_GAPS and np.quantile(gaps, 0.9) <= _WEEK:
        raise BadInput(
            f"The dates of {symbol} are days apart, as prices are. Give one row for each report."
        )


def _headers(lines: list[str]) -> Iterator[_Header]:
    """Rows that head a ticker and a date column; failing those, ones that begin with the two."""
    head = [
        (at, separator, [cell.strip() for cell in split_rows([line[:2000]], separator)[0]])
        for at, line in enumerate(lines[:HEAD_LINES])
        for separator in SEPARATORS
        if separator in line[:2000]
    ]
    for at, separator, row in head:
        places = {
            role: place for place, cell in reversed(list(enumerate(row))) if (role := _role(cell))
        }
        # A column that says "report date" wins over any other date, such as the quarter's end.
        places["date"] = places.pop("report date", places.get("date", -1))
        if "ticker" in places and places["date"] >= 0:
            yield _Header(at + 1, separator, len(row), places)
    for at, separator, row in head:
        if len(row) in (2, 3) and is_date(row[1]) and " " not in row[0] and not is_date(row[0]):
            yield _Header(at, separator, 3, {"ticker": 0, "date": 1, "timing": 2})


def _role(heading: str) -> str | None:
    word = re.sub(r"[\W_]", "", heading.lower())
    if _DATE_HEADING.fullmatch(word):
        return "report date"
    if _TIMING_HEADING.fullmatch(word):
        return "timing"
    return {"symbol": "ticker", "date": "date", "confirmed": "confirmed"}.get(
        role_of(heading) or word
    )


def _days(column: Column, order: DateOrder | None) -> Vector:
    """Unlike prices, reports have no spacing that could tell day from month."""
    if order is None:
        day_first, month_first = (read_stamps(column, one).clock for one in ("dmy", "mdy"))
        differs = np.abs(day_first - month_first) > 0
        if differs.any() and (np.isnan(day_first) == np.isnan(month_first)).all():
            date = column.quote(int(differs.argmax()))
            cause = f"The order of day and month in {date} can't be told from the file."
            raise BadInput(Advice("unclear_dates", cause, DATE_ORDERS["dmy"], DATE_ORDERS["mdy"]))
    days: Vector = read_stamps(column, order).clock // DAY
    return days
