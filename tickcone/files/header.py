"""Where the table starts, what separates its cells, and which rows head it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, NoReturn

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.column import Column
from tickcone.files.dates import are_mere_amounts, is_date
from tickcone.files.headings import read_heading, role_of
from tickcone.files.numbers import evident_decimal, is_number
from tickcone.files.results import Decimal
from tickcone.files.table import SEPARATORS, split_rows
from tickcone.files.text import HEAD_LINES, refusal_quoting

_HEADER_ROWS = 3  # pandas writes the fields, the tickers and the index's name
_SAMPLE_ROWS = 60
_HEAD_CHARACTERS = 8_000_000
_LEADING_COLUMNS = 40
_LEADING_CHARACTERS = 2000
_COLUMNS = 10 * limits.SYMBOLS
_TRIES = 5

Row = list[str]


class Header(NamedTuple):
    """`start` is the index of the first line below the header; `sample` is its first rows."""

    separator: str
    rows: list[Row]
    start: int
    date: int
    sample: list[Row]


def find_header(lines: list[str]) -> Header:
    head = _head(lines)
    if not head:
        raise BadInput("The file is empty. Export the prices again.")
    header = (
        _by_headings(lines, head, needs_close=True)
        or _by_content(lines, head)
        or _by_headings(lines, head, needs_close=False)
    )
    if header:
        return header
    first = lines[head[0]].strip()
    if first.startswith(("<!", "<h", "<H", "<?", "{", "[")):
        raise BadInput(
            f"The file starts with {first[:60]!r}, so it is a web page, XML or JSON, but it "
            "holds no table of prices. Download them again, as CSV if you can."
        )
    raise refusal_quoting(
        first[:60],
        f"No row with a date and a price was found; the file starts with {first[:60]!r}. "
        "A price file needs a column of dates and one of closes, as in 'Date,Close'.",
    )


def usual_decimal(header: Header) -> Decimal | None:
    """The mark for columns that don't prove their own, from any cell that does, even 0,41%."""
    cells = [
        cell.rstrip("% ")
        for row in header.sample
        for place, cell in enumerate(row[:_LEADING_COLUMNS])
        if place != header.date
    ]
    if evident := evident_decimal(Column.of(cells)):
        return evident
    # Where commas part the cells and occur in none, they can't be the decimal mark.
    return "point" if header.separator == "," and "," not in "".join(cells) else None


def _head(lines: list[str]) -> list[int]:
    head: list[int] = []
    size = 0
    for at, line in enumerate(lines[:HEAD_LINES]):
        if line.strip(' \t,;|"\xa0') and size < _HEAD_CHARACTERS:
            head.append(at)
            size += len(line)
    return head


def _rows(lines: list[str], places: list[int], separator: str) -> Iterator[Row]:
    for at in places:
        [row] = split_rows([lines[at]], separator)
        if len(row) > _COLUMNS:
            raise TooLarge(f"Line {at + 1} has more than {_COLUMNS:,} cells. Split the file.")
        yield [cell.strip() for cell in row]


def _splits(lines: list[str], head: list[int], spaces: bool) -> Iterator[tuple[int, str, Row]]:
    """Each way to split each line of the head; on single spaces only if `spaces`."""
    for index, at in enumerate(head):
        start = lines[at][:_LEADING_CHARACTERS]
        for separator in SEPARATORS:
            if separator in start and (spaces or separator != " "):
                yield index, separator, next(_rows([start], [0], separator))[:_LEADING_COLUMNS]


def _by_headings(lines: list[str], head: list[int], needs_close: bool) -> Header | None:
    """The first row that names a date, and a close if needed, whatever tables come before it."""
    tries = (
        (index, separator)
        for index, separator, row in _splits(lines, head, spaces=False)
        if "date" in (roles := set(map(role_of, row)))
        and (roles & {"close", "adjusted"} or not needs_close)
    )
    for index, separator in islice(tries, _TRIES):
        if header := _header_at(lines, head, index, separator, needs_close):
            return header
    return None


def _header_at(
    lines: list[str], head: list[int], index: int, separator: str, has_close: bool
) -> Header | None:
    row, *below = _rows(lines, head[index : index + _SAMPLE_ROWS], separator)
    if not below:
        raise BadInput(
            "The file has a header but no rows of prices, as a failed download leaves it. "
            "Download it again."
        )
    # pandas may put the tickers, and then the index's name, under the headings.
    extra = 0
    while extra < min(_HEADER_ROWS, len(below)) - 1 and _is_label_row(below[extra], row):
        extra += 1
    sample = below[extra:]
    if _has_row_names(row, sample):
        row = ["", *row]
    date = _date_column(row, sample)
    if date is None:
        return None if has_close else _refuse_dates(row, sample[0], head[index + extra + 1] + 1)
    above = _rows(lines, head[max(index - (1 if has_close else 2), 0) : index], separator)
    fitting = [cells for cells in above if len(cells) == len(row) or _repeats_close(row)]
    return Header(separator, [*fitting, row, *below[:extra]], head[index + extra] + 1, date, sample)


def _refuse_dates(headings: Row, row: Row, line: int) -> NoReturn:
    cell = next((c for h, c in zip(headings, row, strict=False) if role_of(h) == "date"), "")
    raise BadInput(
        f"The date {cell[:40]!r} on line {line} doesn't give a day, month and year. If the prices "
        "are monthly, export daily ones; otherwise write the dates as 2024-01-31."
    )


def _repeats_close(row: Row) -> bool:
    closes = [read_heading(cell) for cell in row if role_of(cell) == "close"]
    return len(set(closes)) < len(closes)


def _is_label_row(row: Row, headings: Row) -> bool:
    return len(row) == len(headings) and not any(is_date(c) or is_number(c) for c in row)


def _has_row_names(row: Row, sample: list[Row]) -> bool:
    """R writes each row's number first, with no heading above it."""
    dates = [place for place, cell in enumerate(row) if role_of(cell) == "date"]
    return bool(dates) and all(
        len(cells) == len(row) + 1 and is_date(cells[dates[0] + 1]) and not is_date(cells[dates[0]])
        for cells in sample
    )


def _date_column(headings: Row, sample: list[Row]) -> int | None:
    named = sorted(
        (heading.rank, place)
        for place, heading in enumerate(map(read_heading, headings[:_LEADING_COLUMNS]))
        if heading and heading.role == "date"
    )
    # Under such a heading, a plain number is a serial day or Unix time.
    for fits in (is_date, lambda cell: len(cell) > 4 and is_number(cell)):
        for _, place in named:
            if any(place < len(row) and fits(row[place]) for row in sample):
                return place
    return None


def _by_content(lines: list[str], head: list[int]) -> Header | None:
    """The first row of a run that holds dates and numbers, and the rows above it."""
    for spaces in (False, True):
        for index, separator, row in _splits(lines, head, spaces):
            date = _date_beside_number(row)
            if date is not None and _starts_run(lines, head[index : index + 6], separator, date):
                sample = list(_rows(lines, head[index : index + _SAMPLE_ROWS], separator))
                if are_mere_amounts([cells[date] for cells in sample if len(cells) > date]):
                    return None
                return _header_above(lines, head[: index + 1], separator, date, sample)
    return None


def _starts_run(lines: list[str], places: list[int], separator: str, date: int) -> bool:
    """A title may hold a date and a number too, but a header follows it, not more dates."""
    row, *below = split_rows([lines[at][:_LEADING_CHARACTERS] for at in places], separator)
    dated = [len(cells) > date and is_date(cells[date].strip()) for cells in below]
    is_header = below and not dated[0] and not any(map(is_number, below[0]))
    return not below or (any(dated) and not (is_header and len(row) < 5))


def _date_beside_number(row: Row) -> int | None:
    date = next((place for place, cell in enumerate(row[:_LEADING_COLUMNS]) if is_date(cell)), None)
    return date if date is not None and any(map(is_number, row[:date] + row[date + 1 :])) else None


def _lacks_date_heading(row: Row, width: int) -> bool:
    return (
        len(row) == width - 1 and role_of(row[0]) != "date" and (width > 2 or bool(role_of(row[0])))
    )


def _header_above(
    lines: list[str], head: list[int], separator: str, date: int, sample: list[Row]
) -> Header:
    *above, start = head
    rows = list(_rows(lines, above, separator))
    # Rows that have a date but no number yet belong to the table.
    while rows and len(rows[-1]) > date and is_date(rows[-1][date]):
        start = above.pop()
        rows.pop()
    width = max(map(len, sample))
    rows = rows[-_HEADER_ROWS:]
    if date == 0:  # R leaves out the heading of a date index
        rows = [["", *row] if _lacks_date_heading(row, width) else row for row in rows]
    return Header(separator, rows, start, date, sample)
