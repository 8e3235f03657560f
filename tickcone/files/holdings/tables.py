"""The rows of a broker's tables, as positions, cash and what has no prices."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from unicodedata import normalize

from tickcone.errors import BadInput
from tickcone.files.holdings import kinds
from tickcone.files.holdings.accounts import quoted, without, without_long_numbers
from tickcone.files.holdings.figures import SIZES, Figures, figure_text, read_rows
from tickcone.files.holdings.kinds import Labels
from tickcone.files.holdings.listing import ISIN, Clues, find_listing
from tickcone.files.holdings.money import read_figures, unit_in
from tickcone.files.holdings.results import Cash, Entry, Position, Uncovered, check_holding_count
from tickcone.files.holdings.sections import Row, Section
from tickcone.files.numbers import is_number
from tickcone.files.results import Decimal

_BLANK = re.compile(r"[-–—\s]*|n/a|null", re.I)
_OUTGOING = re.compile(r"short|sell|withdraw|fee", re.I)
_NAME_LENGTH = 100
_NOTES = {
    "inferred": "The file names no exchange for {}, so it was inferred. Check that it is right.",
    "isin": "The file has only ISINs for {}. Add a column 'Symbol' to choose the listings.",
    "unsized": "Left out, with neither a quantity nor a value: {}.",
    "unidentified": "No symbol or exchange is known for {}. Give it, as in SAP.DE, in a column "
    "headed 'Symbol'.",
}


@dataclass
class TableReader:
    chosen: Decimal | None
    usual: Decimal | None
    accounts: set[str]
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def entries(self, section: Section) -> list[Entry]:
        if any(level.lower() == "summary" for level in section.column("level")):
            section.rows = [r for r in section.rows if section.cell(r, "level").lower() != "lot"]
        _check_rows(section)
        rows = list(zip(section.rows, read_rows(section, self.chosen, self.usual), strict=True))
        rows = _without_sums_of_lots(section, rows) if "acquired" in section.places else rows
        return [entry for row, figures in rows if (entry := self._entry(section, row, figures))]

    def stated_cash(self, rows: list[Row], currency: str | None) -> list[Entry]:
        """From lines such as 'Total cash: 250.00', for a file whose tables list none."""
        pairs = [(row.line, list(filter(None, row.cells))) for row in rows]
        return [
            Cash(amount, unit_in(cells[1]) or currency)
            for line, cells in pairs
            if len(cells) == 2 and is_number(cells[1]) and kinds.states_cash(cells[0])
            for amount in read_figures(cells[1:], [line], self.chosen, self.usual)
            if amount and not math.isnan(amount)
        ]

    def notes(self) -> list[str]:
        return [_NOTES[cause].format(_listed(names)) for cause, names in self.remarks.items()]

    def _entry(self, section: Section, row: Row, figures: Figures) -> Entry | None:
        labels = _labels(section, row)
        is_summary = labels.first in self.accounts or kinds.is_summary(labels)
        if not labels.first or (is_summary and not _isin(section, row)):
            return None
        is_plain = labels.symbol.isupper() or labels.symbol.islower()
        if not any(map(is_number, row.cells)) and (" " in labels.first or not is_plain):
            return None  # a title or a disclaimer
        _check_cells(section, row, figures)
        figures = _signed(figures, f"{section.cell(row, 'side')} {section.cell(row, 'action')}")
        if kinds.is_cash(labels, figures.price):
            return self._cash(section, row, labels, figures)
        sizes = (figures.quantity, figures.value, figures.weight)
        if sizes == (None, None, None) and re.fullmatch(r"\D{1,12}|\w+\.[A-Z]+", labels.symbol):
            self.remarks["unsized"].append(labels.symbol)
        return self._holding(section, row, labels, figures) if any(sizes) else None

    def _cash(self, section: Section, row: Row, labels: Labels, figures: Figures) -> Cash | None:
        amount = figures.quantity if figures.value is None else figures.value
        numbers = list(filter(is_number, row.cells[section.places.get("symbol", 0) :]))
        if amount is None and figures.weight is None and len(numbers) == 1:  # out of its column
            [amount] = read_figures(numbers, [row.line], self.chosen, self.usual)
            figures = figures._replace(currency=figures.currency or unit_in(numbers[0]))
        code = re.search(r"\b[A-Z]{3}\b", labels.first)
        currency = figures.currency or (unit_in(code[0]) if code else None)
        return Cash(amount, currency) if amount and not math.isnan(amount) else None

    def _holding(self, section: Section, row: Row, labels: Labels, figures: Figures) -> Entry:
        quantity, price, value, weight, currency, quoted_in = figures
        isin = _isin(section, row)
        kind = kinds.unpriced_kind(labels)
        is_coin = kinds.is_coin(labels, price or (quantity and value and value / quantity))
        clues = Clues(section.cell(row, "exchange"), quoted_in, isin, labels.name, is_coin)
        is_word = quantity is None and re.fullmatch("[A-Z][a-z]{5,}", labels.symbol)  # "Equities"
        listing = None if kind or is_word else find_listing(labels.symbol, clues)
        if not kind and (symbol := listing.symbol if listing else isin):
            if not listing or listing.is_inferred:
                self.remarks["inferred" if listing else "isin"].append(symbol)
            return Position(symbol, quantity, value, weight, currency or quoted_in, price)
        name = without(self.accounts, " ".join((labels.name or labels.symbol).split()))
        if not kind:
            # It may be an account's own line. A register number alone comes with a quantity.
            if " " in name or quantity is None:
                name = without_long_numbers(name)
            self.remarks["unidentified"].append(name[:_NAME_LENGTH])
            # Only here is the value the product: bonds are priced per 100, options per share.
            value = quantity * price if value is None and quantity and price else value
        return Uncovered(name[:_NAME_LENGTH], kind or "unidentified", value, currency)


def _labels(section: Section, row: Row) -> Labels:
    symbol, name, isin, code, type_ = (
        "" if _BLANK.fullmatch(cell := section.cell(row, role)) else cell[: 2 * _NAME_LENGTH]
        for role in ("symbol", "name", "isin", "code", "type")
    )
    name = name or ("" if symbol else isin or code)
    has_strike = bool(re.search("[1-9]", section.cell(row, "strike")))
    return Labels(normalize("NFKC", symbol), name, type_, has_strike)


def _without_sums_of_lots(
    section: Section, rows: list[tuple[Row, Figures]]
) -> list[tuple[Row, Figures]]:
    """A holding's own row has no date, and the quantity of all its dated lots together."""

    def holding(row: Row) -> tuple[str, str]:
        return section.cell(row, "account"), _labels(section, row).first

    dated = {row.line for row, _ in rows if re.search(r"\d", section.cell(row, "acquired"))}
    sums: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0])
    for row, figures in rows:
        sums[holding(row)][row.line in dated] += figures.quantity or 0
    twice = {key for key, (own, lots) in sums.items() if lots and math.isclose(own, lots)}
    return [(row, one) for row, one in rows if row.line in dated or holding(row) not in twice]


def _isin(section: Section, row: Row) -> str:
    cells = (section.cell(row, role) for role in ("isin", "symbol"))
    return next(filter(ISIN.fullmatch, cells), "")


def _check_rows(section: Section) -> None:
    sized = [r for r in section.rows if any(is_number(section.cell(r, role)) for role in SIZES)]
    # Totals and cash don't count, so the exact count comes later.
    check_holding_count(len({_labels(section, row).first for row in sized}) // 2)
    dates: dict[tuple[str, str], str] = {}
    for row in sized if "as_of" in section.places else []:
        date, holding = section.cell(row, "as_of"), _labels(section, row).first
        if holding and dates.setdefault((section.cell(row, "account"), holding), date) != date:
            raise BadInput(
                f"Line {row.line} repeats a holding for another date. Export one day's positions."
            )


def _check_cells(section: Section, row: Row, figures: Figures) -> None:
    if any(row.cells[len(section.header.cells) :]):
        raise BadInput(
            f"Line {row.line} has more cells than the header. Quote any that hold the separator."
        )
    for role in SIZES:
        if math.isnan(getattr(figures, role) or 0):
            raise BadInput(
                f"The {role} {quoted(figure_text(section, row, role))} on line {row.line} is not "
                "a number in this file's format. Correct it."
            )


def _signed(figures: Figures, side: str) -> Figures:
    """Files mark a short on its quantity, on its value, or in a column of its own."""
    quantity, value = figures.quantity, figures.value
    if _OUTGOING.search(side) or (quantity or 0) < 0 or (value or 0) < 0:
        quantity, value = quantity and -abs(quantity), value and -abs(value)
    return figures._replace(quantity=quantity, value=value)


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 10:,} more" if len(distinct) > 10 else ""
    return ", ".join(distinct[:10]) + more
