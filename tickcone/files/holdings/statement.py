"""Statements in which each row starts with its section's name, and then Header, Data or Total."""

import re

from tickcone.files.holdings.sections import Row, Section, assign_roles
from tickcone.files.words import fold
from tickcone.prices.currencies import CODES

_POSITIONS = re.compile(r"(long |short )?open positions|offene positionen|positions ouvertes")
_CLOSING_CASH = {"ending cash", "endbarsaldo"}
_CASH_HEADER = Row(0, ["Description", "Currency", "Value"])


def is_statement(rows: list[Row]) -> bool:
    return any(row.cell(1) == "Header" for row in rows[:20])


def statement_sections(rows: list[Row]) -> list[Section]:
    """The open positions, with their exchanges from the list of instruments, and the cash."""
    parts: list[tuple[str, Section]] = []
    for row in rows:
        if row.cell(1) == "Header":
            parts.append((fold(row.cell(0)), Section(Row(row.line, row.cells[2:]))))
        elif row.cell(1) == "Data" and parts:
            parts[-1][1].rows.append(Row(row.line, row.cells[2:]))
    exchanges: dict[str, str] = {}
    for _, part in parts:
        assign_roles(part)
        if {"symbol", "exchange"} <= part.places.keys() and "quantity" not in part.places:
            exchanges |= {part.cell(r, "symbol"): part.cell(r, "exchange") for r in part.rows}
    positions = [part for name, part in parts if _POSITIONS.fullmatch(name)]
    if not positions:
        return [part for _, part in parts if "trade" in part.places]
    for part in positions:
        for row in part.rows:
            row.cells.insert(0, exchanges.get(part.cell(row, "symbol"), ""))
        part.header.cells.insert(0, "Exchange")
    return [*positions, _cash([row for _, part in parts for row in part.rows])]


def _cash(rows: list[Row]) -> Section:
    """By currency. The sum in the base currency stands alone where there is only that one."""
    closing = [row for row in rows if fold(row.cell(0)) in _CLOSING_CASH]
    base = next((row.cell(1) for row in rows if row.cell(0) == "Base Currency"), "")
    named = [(row, row.cell(1)) for row in closing if row.cell(1) in CODES]
    balances = named or [(row, base) for row in closing]
    return Section(_CASH_HEADER, [Row(r.line, ["Cash", code, r.cell(2)]) for r, code in balances])
