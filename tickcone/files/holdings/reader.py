"""Tells a broker's tables from typed text, and reads either."""

from collections import Counter

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.headings import role_of
from tickcone.files.holdings.accounts import account_numbers
from tickcone.files.holdings.figures import usual_decimal
from tickcone.files.holdings.results import Cash, Entry, Holdings, Position
from tickcone.files.holdings.sections import (
    Section,
    assign_roles,
    find_sections,
    find_separator,
    settle_roles,
    split_lines,
)
from tickcone.files.holdings.statement import is_statement, statement_sections
from tickcone.files.holdings.summing import summed
from tickcone.files.holdings.tables import TableReader
from tickcone.files.holdings.typed import read_typed
from tickcone.files.remedies import NAME_ENCODING
from tickcone.files.results import Decimal
from tickcone.files.text import check_encoding, read_sheets

# Room for many lots of each holding, and for the trades that statements list beside them.
_BYTES = 8 * limits.MIB
_LINES = 30 * limits.HOLDINGS


def read_holdings(
    data: bytes, *, decimal: Decimal | None = None, encoding: str | None = None
) -> Holdings:
    """Raises BadInput if there is no holding, or if any can't be read."""
    if encoding:
        check_encoding(encoding)
    _check_size(len(data), _BYTES)
    sheets = [sheet.lines for sheet in read_sheets(data, encoding, NAME_ENCODING)]
    _check_size(sum(len(lines) - lines.count("") for lines in sheets), _LINES)
    tables = [(lines, separator) for lines in sheets if (separator := find_separator(lines))]
    if tables:
        holdings = _read_tables(tables, decimal)
    else:
        lines = next(filter(any, sheets), [])
        _refuse_prices(lines)
        holdings = summed(read_typed(lines, decimal), [])
    if not (holdings.positions or holdings.cash or holdings.uncovered):
        raise BadInput(
            "No holding with a quantity or a value was found. Export the positions from your "
            "broker, or type them as in '10 AAPL, 5 KO'."
        )
    return holdings


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(
            f"The file is too long for a portfolio, which may have {limits.HOLDINGS:,} holdings "
            f"in {_LINES:,} lines and {_BYTES // limits.MIB} MiB. Export only the positions."
        )


def _refuse_prices(lines: list[str]) -> None:
    for separator in ",;\t":
        for row in split_lines(lines[:10], separator):
            if {"date", "close"} <= set(map(role_of, row.cells)):
                raise BadInput("This is a file of prices, not of holdings. Import it as prices.")


def _read_tables(tables: list[tuple[list[str], str]], decimal: Decimal | None) -> Holdings:
    sheets = []
    for lines, separator in tables:
        rows = split_lines(lines, separator)
        sections = statement_sections(rows) if is_statement(rows) else find_sections(rows)
        for section in sections:
            assign_roles(section)
        sheets.append((sections, separator))
    everything = [section for sections, _ in sheets for section in sections]
    if not any(map(_holds_positions, everything)) and any(s.lists_trades for s in everything):
        raise BadInput(
            "This is a file of transactions, not of holdings. Export the positions or the "
            "portfolio from your broker instead."
        )
    reader = TableReader(decimal, None, account_numbers(everything))
    found = [_read_sheet(reader, sections, separator) for sections, separator in sheets]
    return summed(_once(found), reader.notes())


def _holds_positions(section: Section) -> bool:
    return bool(section.rows) and section.names_holdings and not section.lists_trades


def _read_sheet(reader: TableReader, sections: list[Section], separator: str) -> list[Entry]:
    held = list(filter(_holds_positions, sections))
    reader.usual = usual_decimal([row for section in held for row in section.rows], separator)
    entries = []
    for section in held:
        settle_roles(section)
        entries += reader.entries(section)
    if any(isinstance(entry, Cash) for entry in entries):
        return entries
    currencies = {entry.currency for entry in entries}
    rows = [row for section in sections if not section.lists_trades for row in section.rows]
    return entries + reader.stated_cash(rows, currencies.pop() if len(currencies) == 1 else None)


def _once(sheets: list[list[Entry]]) -> list[Entry]:
    """All sheets' entries, unless one sheet only combines the others."""

    def sizes(entries: list[Entry]) -> Counter[tuple[str, float | None]]:
        return Counter((e.symbol, e.quantity) for e in entries if isinstance(e, Position))

    everything = [entry for entries in sheets for entry in entries]
    whole = sizes(everything)
    for entries in reversed(sheets):
        if (own := sizes(entries)) and own + own == whole:
            return entries
    return everything
