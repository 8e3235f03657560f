"""Ticker lists: symbols parted by lines, commas or spaces, or one column of a table."""

import re
from dataclasses import dataclass

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.headings import role_of
from tickcone.files.results import Skipped
from tickcone.files.table import split_rows
from tickcone.files.text import read_sheets
from tickcone.prices.symbols import parse_symbol, symbol_or_none

_ENTRIES = 20 * limits.SYMBOLS  # repeats and mistakes included
_SECTION = re.compile(r"###[^,]*,?")
_COMMENT = re.compile(r"^\s*+(?:[;']\s|--|sep=).*|(?<![^\s,;])(?:#|//).*")
_BULLET = re.compile(r"^\s*+(?:[-*•]|\d{1,4}[.)]|(?i:tickers|symbols|watchlist):)\s+")
_HEADINGS = re.compile(
    r"(?:yahoo|act|stock|nasdaq)?[ _]?(?:ticker|symbol)s?:?|stocks|watchlist", re.I
)
_COMPANY = re.compile(r"\s(?:INC|CORP|CORPORATION|LTD|PLC|COMPANY|GROUP|ETF)\b")
_AMOUNT = re.compile(r"[-+$]?(?:\d*[.,]\d+|\d+)%?|\d{4}-\d\d-\d\d")

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class TickerList:
    symbols: list[str]
    skipped: list[Skipped]


def read_ticker_list(data: bytes) -> TickerList:
    """The distinct symbols in standard spelling, in the file's order. There is at least one."""
    sheets = read_sheets(data)
    symbols: dict[str, None] = {}
    skipped = []
    for line, entry in _entries(_rows(sheets[0].lines if sheets else [])):
        try:
            symbols[_symbol(entry)] = None
        except BadInput as refusal:
            skipped.append(Skipped(line, str(refusal)))
        _check_size(len(symbols), limits.SYMBOLS)
    if not symbols:
        cause = (
            f"Line {skipped[0].line}: {skipped[0].reason}" if skipped else "Put one on each line."
        )
        raise BadInput(f"The list holds no ticker symbol. {cause}")
    return TickerList(list(symbols), skipped)


def _check_size(count: int, limit: int) -> None:
    if count > limit:
        raise TooLarge(f"The list is too long: it may hold {limits.SYMBOLS:,} symbols. Split it.")


def _symbol(entry: str) -> str:
    if _AMOUNT.fullmatch(entry):
        raise BadInput(f"{entry[:40]!r} is a number. Add its exchange's suffix, as in 7203.T.")
    if entry.upper() in ("", "TOTAL"):
        raise BadInput("The row has no symbol.")
    return parse_symbol(entry)


def _rows(lines: list[str]) -> list[_Row]:
    """The cells of each line that has any once comments are gone."""
    rows: list[_Row] = []
    count = 0
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        text = _SECTION.sub("", line) if ":" in line else line
        text = _BULLET.sub("", _COMMENT.sub("", text))
        separator = next((mark for mark in "\t;|," if mark in text.strip()), ",")
        cells = [cell.strip().strip("'\"[]").strip() for cell in split_rows([text], separator)[0]]
        count += 1 + len(cells) // 20
        _check_size(count, _ENTRIES)
        if any(cells):
            rows.append((number, cells))
    return rows


def _entries(rows: list[_Row]) -> list[tuple[int, str]]:
    if rows and {"date", "close"} <= set(map(role_of, rows[0][1][:40])):
        raise BadInput("This is a file of prices, not a list of tickers. Import it as prices.")
    for index, (_, cells) in enumerate(rows[:20]):
        if (place := _headed_column(cells, first=index == 0)) is not None:
            if len(cells) > 1:
                return _column(rows[index + 1 :], place, _exchange_column(cells))
            rows = rows[index + 1 :]
            break
    place = _unheaded_column(rows)
    if place is not None:
        return [(line, (_words(cell) or [""])[0]) for line, cell in _column(rows, place, None)]
    entries = [(line, word) for line, cells in rows for cell in cells for word in _words(cell)]
    _check_size(len(entries), _ENTRIES)
    return entries


def _headed_column(cells: list[str], first: bool) -> int | None:
    for place, cell in enumerate(cells[:100]):
        # SYM, TIC and CODE head columns, but in capitals and alone they may be tickers.
        named = role_of(cell) == "symbol" and (len(cell) > 4 or (first and cell.istitle()))
        if named or _HEADINGS.fullmatch(cell):
            return place
    return None


def _exchange_column(cells: list[str]) -> int | None:
    return next((at for at, cell in enumerate(cells) if cell.lower() == "exchange"), None)


def _unheaded_column(rows: list[_Row]) -> int | None:
    """The column of symbols, if the other cells are names or amounts and not more symbols."""
    wide = [cells for _, cells in rows[:200] if sum(map(bool, cells)) > 1]
    described = [cells for cells in wide if any(map(_is_description, cells))]
    if not wide or 2 * len(described) < len(wide) or (len(wide) == 1 and len(wide[0]) > 2):
        return None

    def symbols_in(place: int) -> int:
        found = {cells[place] for cells in wide if place < len(cells)}
        return sum(bool(symbol_or_none(cell)) and not _is_description(cell) for cell in found)

    return max(range(5), key=symbols_in)


def _is_description(cell: str) -> bool:
    mixed_case = cell not in (cell.upper(), cell.lower()) and ":" not in cell
    return bool(mixed_case or _AMOUNT.fullmatch(cell) or (" " in cell and not symbol_or_none(cell)))


def _column(rows: list[_Row], place: int, exchange: int | None) -> list[tuple[int, str]]:
    entries = []
    for line, cells in rows:
        entry = cells[place] if place < len(cells) else ""
        market = cells[exchange] if exchange is not None and exchange < len(cells) else ""
        entries.append((line, _placed(entry, market)))
    return entries


def _placed(entry: str, market: str) -> str:
    """A bare code with its exchange. One that has a suffix is already standard."""
    is_bare = re.fullmatch(r"[\w&/-]+(\.[ABC]?)?", entry) and not entry.endswith("-USD")
    # Nasdaq's directory names each US exchange by one letter.
    return f"{market}:{entry}" if is_bare and len(market) > 1 else entry


def _words(cell: str) -> list[str]:
    """The symbols in a cell: all its words, or just the first if a company's name follows."""
    words = re.sub(r":\s+", ":", cell).replace(",", " ").split()
    if len(words) < 2 or (cell.upper().endswith(" EQUITY") and symbol_or_none(cell)):
        return [cell] if len(words) > 1 else words
    if _is_description(words[0]):
        return [cell]  # a title or a name, to be reported whole
    described = _COMPANY.search(cell) or words[1] in ("-", "–") or _is_description(words[1])
    return words[:1] if described else words
