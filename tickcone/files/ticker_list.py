"""Ticker lists: symbols parted by lines, commas or spaces, or one column of a table."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby

from tickcone import limits
from tickcone.advice import Advice, Remedy, joined
from tickcone.errors import BadInput, TooLarge
from tickcone.files.headings import role_of
from tickcone.files.results import Skipped
from tickcone.files.table import split_rows
from tickcone.files.text import read_sheets
from tickcone.prices.symbols import look_up, parse_symbol, symbol_or_none

_ENTRIES = 20 * limits.SYMBOLS  # repeats and mistakes included
_SECTION = re.compile(r"###[^,]*,?")
_COMMENT = re.compile(r"^\s*+(?:[;']\s|--|sep=).*|(?<![^\s,;])(?:#|//).*")
_BULLET = re.compile(r"^\s*+(?:[-*•]|\d{1,4}[.)]|(?i:tickers|symbols|watchlist):)\s+")
_HEADINGS = re.compile(
    r"(?:yahoo|act|stock|nasdaq)?[ _]?(?:ticker|symbol)s?:?|stocks|watchlist", re.I
)
_COMPANY = re.compile(r"\s(?:INC|CORP|CORPORATION|LTD|PLC|COMPANY|GROUP|ETF)\b")
_LEGAL_FORM = re.compile(r"\s(?:AG|SA|NV|SE|CO|AB|ASA|SPA|ADR)\.?$")
_LONGEST_CODE = 5  # letters, of a symbol that has no suffix
_DASHES = ("-", "–")
_NAMED = 10  # in one message
_LARGEST_GUESSED = limits.MIB
_AMOUNT = re.compile(r"[-+$]?(?:\d*[.,]\d+|\d+)%?|\d{4}-\d\d-\d\d")

_Row = tuple[int, list[str]]
_Entry = tuple[int, str]


@dataclass(frozen=True)
class TickerList:
    symbols: list[str]
    skipped: list[Skipped]
    # What stood beside the symbols where no heading says what it is, so it may be a mistake.
    passed_over: list[_Entry]

    def unused(self) -> list[Skipped]:
        """All that gave no symbol. A table's other columns are told of once."""
        if not self.passed_over:
            return self.skipped
        texts = list(dict.fromkeys(text for _, text in self.passed_over))
        named = _some([repr(text[:40]) for text in texts])
        cause = (
            f"Beside the symbols, these were taken for titles, names or amounts: {named}. "
            "Any that is a ticker needs a line of its own."
        )
        return [*self.skipped, Skipped(self.passed_over[0][0], Advice("passed_over", cause))]


def read_ticker_list(data: bytes) -> TickerList:
    """The distinct symbols in standard spelling, in the file's order. There is at least one."""
    sheets = read_sheets(data)
    symbols: dict[str, None] = {}
    skipped = []
    entries, passed_over = _entries(_rows(sheets[0].lines if sheets else []))
    for line, entry in entries:
        try:
            symbols[_symbol(entry)] = None
        except BadInput as refusal:
            skipped.append(Skipped(line, str(refusal)))
        _check_size(len(symbols), limits.SYMBOLS)
    if not symbols:
        causes = [joined(f"Line {one.line}:", one.reason) for one in skipped[:_NAMED]]
        raise BadInput(
            joined("The list holds no ticker symbol.", *causes or ["Put one on each line."])
        )
    return TickerList(list(symbols), skipped, passed_over)


def refuse_a_list(data: bytes) -> None:
    """For a file that could not be read as prices: says so if it is a list of symbols."""
    symbols = []
    with suppress(BadInput, TooLarge):
        found = read_ticker_list(data if len(data) <= _LARGEST_GUESSED else b"")
        has_dates = "date" in map(role_of, found.symbols[:40])
        symbols = [] if has_dates or len(found.skipped) >= len(found.symbols) else found.symbols
    if symbols:
        cause = f"This file holds no prices. It looks like a list of symbols: {_some(symbols)}."
        download = Remedy("download their prices", call="POST /tickers")
        raise BadInput(Advice("is_ticker_list", cause, download))


def _some(texts: list[str]) -> str:
    more = len(texts) - _NAMED
    return ", ".join(texts[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _check_size(count: int, limit: int) -> None:
    if count > limit:
        raise TooLarge(f"The list is too long: it may hold {limits.SYMBOLS:,} symbols. Split it.")


def _symbol(entry: str) -> str:
    if _AMOUNT.fullmatch(entry):
        raise BadInput(f"{entry[:40]!r} is a number. Add its exchange's suffix, as in 7203.T.")
    if entry.upper() in ("", "TOTAL"):
        raise BadInput("The row has no symbol.")
    if symbol := symbol_or_none(entry):
        return symbol
    if entry[0].isalpha() and ":" not in entry:
        apart = " If it is several, part them with commas." * (" " in entry)
        cause = f"{entry[:40]!r} is not a ticker symbol.{apart}"
        raise BadInput(Advice("not_a_symbol", cause, look_up(entry)))
    return parse_symbol(entry)  # which says what is wrong with it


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


def _entries(rows: list[_Row]) -> tuple[list[_Entry], list[_Entry]]:
    """What stands for a symbol, and what was passed over."""
    if rows and {"date", "close"} <= set(map(role_of, rows[0][1][:40])):
        cause = "This is a file of prices, not a list of tickers."
        importing = Remedy("import it as prices", call="POST /prices")
        raise BadInput(Advice("is_price_file", cause, importing))
    passed_over: list[_Entry] = []
    for index, (_, cells) in enumerate(rows[:20]):
        is_only_row = len(rows) == 1 and len(cells) > 1
        if not is_only_row and (place := _headed_column(cells, first=index == 0)) is not None:
            passed_over, rows = _cells(rows[:index]), rows[index + 1 :]
            if len(cells) > 1:
                return _column(rows, place, _exchange_column(cells)), passed_over
            break
    if (place := _unheaded_column(rows)) is not None:
        passed_over += _cells([(line, row[:place] + row[place + 1 :]) for line, row in rows])
        rows = [(line, [cell]) for line, cell in _column(rows, place, None)]
    # "AAPL Apple" line after line is a table. Once, it is two things that the user wants.
    labelled = sum(bool(_label(cells[0])) for _, cells in rows)
    has_labels = labelled > 1 and 2 * labelled >= len(rows)
    entries = []
    for line, cells in rows:
        if has_labels and (label := _label(cells[0])):
            passed_over += _cells([(line, [label, *cells[1:]])])
            cells = [cells[0].removesuffix(label)]
        entries += [(line, word) for word in [*chain(*map(_words, cells))] or [""]]
        _check_size(len(entries), _ENTRIES)
    return entries, sorted(passed_over)


def _cells(rows: list[_Row]) -> list[_Entry]:
    return [(line, cell) for line, cells in rows for cell in cells if cell]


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
    if len(wide) < 2 or 2 * len(described) < len(wide):
        return None

    def symbols_in(place: int) -> int:
        found = {cells[place] for cells in wide if place < len(cells)}
        return sum(bool(symbol_or_none(cell)) and not _is_description(cell) for cell in found)

    return max(range(5), key=symbols_in)


def _is_description(cell: str) -> bool:
    if (cell not in (cell.upper(), cell.lower()) and ":" not in cell) or _AMOUNT.fullmatch(cell):
        return True
    if " " not in cell or symbol_or_none(cell):
        return False
    too_long = any(word.isalpha() and len(word) > _LONGEST_CODE for word in cell.split())
    return too_long or bool(_COMPANY.search(cell)) or not all(map(symbol_or_none, cell.split()))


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


def _label(cell: str) -> str:
    """The name or the amount that follows a symbol in its cell, if one does."""
    words = cell.split(maxsplit=1)
    if (
        len(words) < 2
        or words[0].endswith(":")
        or _is_description(words[0])
        or symbol_or_none(cell)
    ):
        return ""
    second, *later = words[1].split()
    if second in _DASHES or _COMPANY.search(cell):
        return words[1]
    has_symbols = any(word.isupper() and word.isalpha() for word in later)
    return (
        words[1]
        if (_is_description(second) or any(map(str.islower, later))) and not has_symbols
        else ""
    )


def _words(cell: str) -> list[str]:
    """The symbols in a cell, and each name whole. Every word is in one of them."""
    words = re.sub(r":\s+", ":", cell).replace(",", " ").split()
    if len(words) < 2 or (cell.upper().endswith(" EQUITY") and symbol_or_none(cell)):
        return [cell] if len(words) > 1 else words
    if _is_description(words[0]):
        is_name = _COMPANY.search(cell) or _LEGAL_FORM.search(cell)
        return words if all(word.isupper() for word in words[1:]) and not is_name else [cell]
    if _COMPANY.search(cell) or words[1] in _DASHES:
        return [words[0], " ".join(word for word in words[1:] if word not in _DASHES) or words[1]]
    if not any(word.istitle() for word in words):
        return words
    runs = groupby(words, lambda word: word.isupper() or bool(_AMOUNT.fullmatch(word)))
    return [one for apart, run in runs for one in (run if apart else [" ".join(run)])]
