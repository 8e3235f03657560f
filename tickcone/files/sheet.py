"""One sheet's cells, read into dated rows for each ticker."""

from collections.abc import Iterator

import numpy as np

from tickcone.arrays import Indices
from tickcone.errors import BadInput, TooLarge
from tickcone.files.block import Block
from tickcone.files.column import Column
from tickcone.files.dates import read_stamps
from tickcone.files.header import Header, usual_decimal
from tickcone.files.headings import NUMBERS, role_of
from tickcone.files.layout import Layout, Places
from tickcone.files.results import Options
from tickcone.files.series import Rows
from tickcone.files.skips import NO_CLOSE, Skips
from tickcone.files.stacked import rows_by_ticker
from tickcone.files.table import read_table

_HEADERS_CHECKED = 20_000
_WIDE_PRICES = 10_000_000  # more than fit in an upload, unless they have very few digits


class SheetReader:
    """Yields each ticker's rows, and notes in `skips` every row that it leaves out."""

    def __init__(self, lines: list[str], header: Header, layout: Layout, options: Options) -> None:
        self.layout, self.decimals = layout, (options.decimal, usual_decimal(header))
        used = {header.date, *(at for block in layout.blocks.values() for at in block.values())}
        self.width = max(_width(header, layout), max(used) + 1)
        self.table = read_table(lines, header.start, header.separator, self.width, used)
        self.skips = Skips(self.table.lines)
        self._drop_ragged(lines)
        dates = self.table.column(header.date)
        self.stamps = read_stamps(dates, options.date_order)
        self._refuse_other_header(dates)
        self.skips.drop(np.isnan(self.stamps.clock), "The date{} can't be read.", dates)

    def tickers(self) -> Iterator[Rows]:
        return self._side_by_side() if len(self.layout.blocks) > 1 else self._stacked()

    def _stacked(self) -> Iterator[Rows]:
        [(symbol, places)] = self.layout.blocks.items()
        block = Block(self.table, places, *self.decimals)
        # A row that lacks a cell may have its volume where the close should be.
        self.skips.drop(
            (self.table.widths < self.width) & block.outside_range(1),
            "The row has fewer cells than the header, and its close is out of place.",
        )
        if 2 * block.outside_range(10).sum() > len(self.table.lines):
            raise BadInput(
                f"Column {places['close'] + 1} seems to be the close, but it lies far outside the "
                "highs and lows. Check that each heading stands above its own column."
            )
        groups = [(symbol, np.flatnonzero(self.skips.usable))]
        if (place := places.get("symbol", places.get("name"))) is not None:
            column, priced = self.table.column(place), np.isfinite(block.close.values)
            groups = rows_by_ticker(column, priced, self.skips, "symbol" not in places)
        for label, rows in groups:
            yield self._rows(label, rows, block, places)

    def _side_by_side(self) -> Iterator[Rows]:
        empty, prices = self.skips.usable.copy(), 0
        for symbol, places in self.layout.blocks.items():
            block = Block(self.table, places, *self.decimals)
            filled = ~block.close.missing | np.isfinite(block.numbers.get("open", np.nan))
            rows = np.flatnonzero(self.skips.usable & filled)
            empty[rows] = False
            prices += len(rows)
            if prices > _WIDE_PRICES:
                raise TooLarge(f"The file holds more than {_WIDE_PRICES:,} closes. Split it.")
            if not len(rows):
                first = np.flatnonzero(self.skips.usable)[:1]
                self.skips.report(first, "The ticker's column has no prices.", symbol=symbol)
            yield self._rows(symbol, rows, block, places)
        self.skips.drop(empty, NO_CLOSE)

    def _rows(self, symbol: str | None, rows: Indices, block: Block, places: Places) -> Rows:
        unpriced = rows[np.isnan(block.close.values[rows])]
        if len(unpriced):
            missing = block.close.missing[unpriced]
            self.skips.report(unpriced[missing], NO_CLOSE, symbol=symbol)
            reason = "The close{} is not a number in this column's format."
            self.skips.report(unpriced[~missing], reason, block.closes, symbol)
        headings = {role: "".join(self.layout.headings[at : at + 1]) for role, at in places.items()}
        return Rows(
            symbol,
            self.table.lines[rows],
            self.stamps[rows],
            {role: values[rows] for role, values in block.numbers.items()},
            block.currency(rows, headings["close"]),
            [*self.layout.notes, *block.notes(rows)],
            headings,
        )

    def _drop_ragged(self, lines: list[str]) -> None:
        widths = self.table.widths
        self.skips.drop(
            widths > self.width,
            f"The row has more than {self.width} cells. Quote any that hold the separator.",
        )
        if len(widths) > 1 and widths[-1] < widths[-2] == self.width:
            self.skips.drop(self.table.lines == len(lines), "The file ends inside this row.")

    def _refuse_other_header(self, dates: Column) -> None:
        """Files joined end to end repeat their header, which is harmless unless it differs."""
        undated = np.flatnonzero(np.isnan(self.stamps.clock))[:_HEADERS_CHECKED]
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


def _width(header: Header, layout: Layout) -> int:
    """How many cells a sound row has."""
    widths = [len(row) for row in header.sample]
    usual = max(widths, key=widths.count)
    # Every row may have a last column that the header omits. But commas and spaces also occur
    # inside unquoted numbers, and then the extra cell means that the others have moved.
    if layout.headings and header.separator in ", ":
        return len(layout.headings)
    return max(len(layout.headings), usual)
