"""One sheet's cells, read into dated rows for each ticker."""

import re
from collections.abc import Iterator

import numpy as np

from app.arrays import Indices, Mask, Vector
from app.errors import BadInput
from app.sources.files import currencies
from app.sources.files.column import Column
from app.sources.files.dates import read_stamps
from app.sources.files.header import Header, usual_decimal
from app.sources.files.headings import NUMBERS, role_of
from app.sources.files.layout import Layout, Places, check_ticker_count
from app.sources.files.numbers import Numbers, read_numbers
from app.sources.files.results import Options, Skipped
from app.sources.files.series import Rows
from app.sources.files.splits import read_ratios
from app.sources.files.table import read_table
from app.sources.files.text import check_row_count
from app.sources.files.tickers import symbol_or_none

_QUOTED_ROWS = 1000  # past this many, skipped rows share one reason, to save memory
_HEADING_MARK = re.compile(rf"(?<![A-Za-z])(?:{currencies.MARK})(?![A-Za-z])")


class SheetReader:
    """Yields each ticker's rows, and notes in `skipped` every row that it leaves out."""

    def __init__(self, lines: list[str], header: Header, layout: Layout, options: Options) -> None:
        self.layout, self.options, self.usual = layout, options, usual_decimal(header)
        self.skipped: list[Skipped] = []
        used = {header.date, *(at for block in layout.blocks.values() for at in block.values())}
        used |= set() if layout.ticker is None else {layout.ticker}
        widths = [len(row) for row in header.sample]
        width = max(len(layout.headings) or max(widths, key=widths.count), max(used) + 1)
        self.table = read_table(lines, header.start, header.separator, width, used)
        check_row_count(len(self.table.lines))
        self.short = self.table.widths < width
        self.usable = np.ones(len(self.table.lines), bool)
        self._drop(
            self.table.widths > width,
            f"The row has more than the header's {width} cells. Quote any that hold the separator.",
        )
        if lines[-1].strip() and len(self.short) > 1 and self.short[-1] > self.short[-2]:
            self._drop(self.table.lines == len(lines), "The file ends in the middle of this row.")
        dates = self.table.column(header.date)
        self.stamps = read_stamps(dates, options.date_order)
        self._refuse_other_header(dates)
        self._drop(np.isnan(self.stamps.clock), "The date{} can't be read.", dates)

    def tickers(self) -> Iterator[Rows]:
        if len(self.layout.blocks) > 1:
            yield from self._side_by_side()
            return
        [(symbol, places)] = self.layout.blocks.items()
        close, numbers = self._numbers(places)
        # A row that lacks a cell may have its volume where the close should be.
        astray = (close.values > numbers.get("high", np.inf)) | (
            close.values < numbers.get("low", -np.inf)
        )
        self._drop(
            self.short & astray,
            "The row has fewer cells than the header, and its close is out of place.",
        )
        for label, rows in self._stacked(symbol, np.isfinite(close.values)):
            self._skip(rows[close.missing[rows]], "The row has no closing price.", symbol=label)
            self._skip_unreadable(rows, close, places, label)
            yield self._rows(label, rows, numbers, close.marks, places)

    def _side_by_side(self) -> Iterator[Rows]:
        empty = self.usable.copy()
        for symbol, places in self.layout.blocks.items():
            close, numbers = self._numbers(places)
            filled = ~close.missing | np.isfinite(numbers.get("open", close.values))
            rows = np.flatnonzero(self.usable & filled)
            empty[rows] = False
            self._skip(rows[close.missing[rows]], "The row has no closing price.", symbol=symbol)
            self._skip_unreadable(rows, close, places, symbol)
            if not len(rows):
                reason = "The ticker's column has no prices."
                self.skipped += [
                    Skipped(int(line), reason, symbol) for line in self.table.lines[:1]
                ]
            yield self._rows(symbol, rows, numbers, close.marks, places)
        self._drop(empty, "The row has no closing price.")

    def _stacked(self, symbol: str | None, priced: Mask) -> list[tuple[str | None, Indices]]:
        """The usable rows of each ticker in the ticker column."""
        if self.layout.ticker is None:
            return [(symbol, np.flatnonzero(self.usable))]
        column = self.table.column(self.layout.ticker)
        cells, codes = column.distinct()
        present = [code for code in np.unique(codes[self.usable & priced]).tolist() if cells[code]]
        labels = {cells[code].upper() for code in present}
        check_ticker_count(len(labels))
        if len(labels) < 2:
            return [
                (
                    self._sole_symbol(cells[present[0]] if present else ""),
                    np.flatnonzero(self.usable),
                )
            ]
        spelled = {code: found for code in present if (found := symbol_or_none(cells[code]))}
        symbols = {found: index for index, found in enumerate(dict.fromkeys(spelled.values()))}
        owners = np.full(len(cells), -1)
        owners[list(spelled)] = [symbols[found] for found in spelled.values()]
        owners = owners[codes]
        self._drop((owners < 0) & ~priced, "The row has no closing price.")
        self._drop(owners < 0, "The ticker{} can't be spelled as a Yahoo symbol.", column)
        rows = np.flatnonzero(self.usable)
        rows = rows[np.argsort(owners[rows], kind="stable")]
        return list(zip(symbols, np.split(rows, np.bincount(owners[rows]).cumsum()), strict=False))

    def _sole_symbol(self, label: str) -> str | None:
        """A column headed 'Name' may hold AAPL, but also Apple or a vendor's number."""
        [places] = self.layout.blocks.values()
        return symbol_or_none(label) if "symbol" in places or label.isupper() else None

    def _numbers(self, places: Places) -> tuple[Numbers, dict[str, Vector]]:
        chosen, usual = self.options.decimal, self.usual
        close = read_numbers(self.table.column(places["close"]), chosen, usual)
        numbers = {"close": close.values}
        for role in (places.keys() & NUMBERS) - {"close"}:
            column = self.table.column(places[role])
            if role == "split":
                numbers[role] = read_ratios(column, chosen, usual)
            else:
                numbers[role] = read_numbers(column, chosen, usual, whole=role == "volume").values
        if "currency" in places:
            self.currency_cells = self.table.column(places["currency"]).distinct()
        return close, numbers

    def _rows(
        self,
        symbol: str | None,
        rows: Indices,
        numbers: dict[str, Vector],
        marks: set[str],
        places: Places,
    ) -> Rows:
        for heading in self.layout.headings[places["close"] :][:1]:
            marks = marks | set(_HEADING_MARK.findall(heading) if role_of(heading) else [])
        if "currency" in places:
            cells, codes = self.currency_cells
            marks = marks | {cells[code] for code in np.unique(codes[rows])}
        picked = {role: values[rows] for role, values in numbers.items()}
        return Rows(
            symbol, self.table.lines[rows], self.stamps[rows], picked, currencies.currency_of(marks)
        )

    def _refuse_other_header(self, dates: Column) -> None:
        """Files joined end to end repeat their header, which is harmless unless it differs."""
        undated = np.flatnonzero(np.isnan(self.stamps.clock))[:_QUOTED_ROWS]
        if not len(undated) or None not in self.layout.blocks:
            return
        places = self.layout.blocks[None]
        columns = {role: self.table.column(places[role]) for role in places.keys() & NUMBERS}
        for row in undated.tolist():
            found = {role: role_of(column[row]) for role, column in columns.items()}
            moved = found["close"] not in (None, "close", "adjusted")
            if moved and (role_of(dates[row]) == "date" or sum(map(bool, found.values())) > 2):
                raise BadInput(
                    f"Line {self.table.lines[row]} is a second header with its columns in another "
                    "order. Import the two parts as separate files."
                )

    def _skip_unreadable(
        self, rows: Indices, close: Numbers, places: Places, symbol: str | None
    ) -> None:
        unreadable = rows[np.isnan(close.values[rows]) & ~close.missing[rows]]
        if len(unreadable):
            reason = "The close{} is not a number in this column's format."
            self._skip(unreadable, reason, self.table.column(places["close"]), symbol)

    def _drop(self, faulty: Mask, reason: str, column: Column | None = None) -> None:
        self._skip(np.flatnonzero(faulty & self.usable), reason, column)
        self.usable &= ~faulty

    def _skip(
        self, rows: Indices, reason: str, column: Column | None = None, symbol: str | None = None
    ) -> None:
        check_row_count(len(self.skipped) + len(rows))
        reasons = [reason.format("")] * len(rows)
        if column is not None:
            quoted = rows[: max(_QUOTED_ROWS - len(self.skipped), 0)].tolist()
            reasons[: len(quoted)] = [reason.format(f" {column[row][:40]!r}") for row in quoted]
        lines = self.table.lines[rows].tolist()
        self.skipped += [Skipped(*pair, symbol) for pair in zip(lines, reasons, strict=True)]
