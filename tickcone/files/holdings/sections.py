"""The tables in a broker's file: which hold positions, and which column holds what."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tickcone.errors import BadInput
from tickcone.files.holdings.headings import Heading, read_heading
from tickcone.files.numbers import is_number
from tickcone.files.table import SEPARATORS, split_rows
from tickcone.files.text import HEAD_LINES
from tickcone.files.words import fold

_COLUMNS = 120
_LINE_CHARACTERS = 10_000
_SAMPLE_ROWS = 200
_NAMING = {"symbol", "isin", "code", "name", "holding"}
_SIZING = {"quantity", "value", "amount", "weight", "holding"}
_TRADE = re.compile(
    r"(market |limit |you )?(buy|bought|sell|sold|purchase|sale|kauf|verkauf|achat|vente)\b"
)
_TICKER = re.compile(r"[A-Z0-9^][A-Z0-9.:=&/-]{0,14}|[a-z.-]{1,8}")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, place: int | None) -> str:
        return self.cells[place] if place is not None and place < len(self.cells) else ""


@dataclass
class Section:
    """A header and the rows below it. The rows above the first header have no headings."""

    header: Row
    rows: list[Row] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)

    def heading(self, place: int | None) -> Heading | None:
        return read_heading(self.header.cell(place))

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self.places.get(role))

    def column(self, role: str) -> list[str]:
        return [cell for row in self.rows[:_SAMPLE_ROWS] if (cell := self.cell(row, role))]

    @property
    def names_holdings(self) -> bool:
        return _heads_holdings(self.header.cells)

    @property
    def lists_trades(self) -> bool:
        # Lots carry the dates and kinds of their trades too, but beside today's price.
        if any((found := read_heading(cell)) and found.is_current for cell in self.header.cells):
            return False
        kinds = [cell for role in ("action", "type", "side") for cell in self.column(role)]
        return (
            ("trade" in self.places and "lot" not in self.places)
            or bool(self.column("action"))
            or any(_TRADE.match(fold(kind)) for kind in kinds)
        )


def find_separator(lines: list[str]) -> str | None:
    """The one that makes a header of holdings out of some line."""
    head = [line[:_LINE_CHARACTERS] for line in lines if line.strip()]
    # Any line of prose splits at its spaces, so those come last.
    for separators, reach in ((SEPARATORS[:-1], 10 * HEAD_LINES), (SEPARATORS[-1:], 5)):
        for line in head[:reach]:
            for separator in separators:
                cells = _cells(line, separator) if separator in line else []
                if _heads_holdings(cells) and (separator != " " or all(map(read_heading, cells))):
                    return separator
    return None


def split_lines(lines: list[str], separator: str) -> list[Row]:
    rows = (Row(at, _cells(line, separator)) for at, line in enumerate(lines, 1) if line)
    return [row for row in rows if any(row.cells)]


def find_sections(rows: list[Row]) -> list[Section]:
    sections = [Section(Row(0, []))]
    for row in rows:
        if _is_header(row.cells):
            sections.append(Section(row))
        else:
            sections[-1].rows.append(row)
    return sections


def assign_roles(section: Section) -> None:
    ranked = defaultdict(list)
    for place, cell in enumerate(section.header.cells):
        if heading := read_heading(cell):
            ranked[heading.role].append((heading.rank, place))
    section.places = {role: min(found)[1] for role, found in ranked.items()}
    # Of several columns headed Currency, each follows the figure that it belongs to.
    for role in ("price", "value") if len(ranked["currency"]) > 1 else ():
        for _, place in ranked["currency"]:
            if section.places.get(role) == place - 1:
                section.places.setdefault(f"{role}_currency", place)


def settle_roles(section: Section) -> None:
    """Headings that mean one thing at one broker and another at the next."""
    places = section.places
    if "holding" in places:
        role = "quantity" if any(map(is_number, section.column("holding"))) else "name"
        places.setdefault(role, places["holding"])
    if "amount" in places:
        places.setdefault(_meaning_of_amount(section), places["amount"])
    names = section.column("name")
    is_named_otherwise = places.keys() & {"symbol", "isin", "code"}
    if not is_named_otherwise and 2 * sum(bool(_TICKER.fullmatch(n)) for n in names) >= len(names):
        places["symbol"] = places.get("name", _COLUMNS)


def _meaning_of_amount(section: Section) -> str:
    heading = section.heading(section.places["amount"])
    is_marked = any(re.search(r"[^-+\d.,e\s]", cell) for cell in section.column("amount"))
    if "quantity" in section.places or is_marked or (heading and heading.unit):
        return "value"
    if section.places.keys() & {"value", "price"}:
        return "quantity"
    raise BadInput(
        f"The column 'Amount' on line {section.header.line} may hold shares or money. "
        "Head it 'Quantity' or 'Value'."
    )


def _cells(line: str, separator: str) -> list[str]:
    [cells] = split_rows([line[:_LINE_CHARACTERS]], separator)
    return [cell.strip().removeprefix('="').removesuffix('"') for cell in cells[:_COLUMNS]]


def _roles(cells: list[str]) -> set[str]:
    if any(map(is_number, cells)):
        return set()
    return {heading.role for heading in map(read_heading, cells) if heading}


def _heads_holdings(cells: list[str]) -> bool:
    roles = _roles(cells)
    return bool(roles & _NAMING and roles & _SIZING and len(roles & (_NAMING | _SIZING)) > 1)


def _is_header(cells: list[str]) -> bool:
    """Of holdings or of anything else, such as trades or balances."""
    roles = _roles(cells)
    return len(roles) > 1 and (_heads_holdings(cells) or sum(map(bool, cells)) > 2)
