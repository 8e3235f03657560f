"""Price files in any format, for one ticker or many."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tickcone.advice import joined
from tickcone.errors import BadInput
from tickcone.files.header import Header, find_header
from tickcone.files.headings import role_of
from tickcone.files.layout import Layout, check_ticker_count, find_layout
from tickcone.files.remedies import NAME_ENCODING
from tickcone.files.results import DateOrder, Decimal, FileSeries, Options, PriceFile, Skipped
from tickcone.files.series import build_series
from tickcone.files.sheet import SheetReader
from tickcone.files.text import Sheet, check_encoding, read_sheets
from tickcone.files.trading_days import parse_zone, refuse_sparse
from tickcone.prices.symbols import symbol_or_none

__all__ = ["FileSeries", "PriceFile", "Skipped", "read_price_file"]


class _PriceSheet(NamedTuple):
    sheet: Sheet
    header: Header
    layout: Layout


def read_price_file(
    data: bytes,
    *,
    symbol: str | None = None,
    date_order: DateOrder | None = None,
    decimal: Decimal | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
) -> PriceFile:
    """Every series in the file or, given `symbol`, exactly one. No series is empty."""
    options = Options(date_order, decimal, parse_zone(timezone) if timezone else None)
    if encoding:
        check_encoding(encoding)
    sheets = read_sheets(data, encoding, NAME_ENCODING)
    is_garbled = any(map(_seems_garbled, sheets))
    try:
        file = _read_book(sheets, options)
    except BadInput as refusal:
        if is_garbled and NAME_ENCODING.cause not in str(refusal):
            raise BadInput(joined(str(refusal), NAME_ENCODING)) from None
        raise
    for one in file.series if is_garbled else []:
        one.notes.append(joined("Some headings were not understood.", NAME_ENCODING))
    if symbol is not None:
        file = _pick(file, symbol)
    series = [one for one in file.series if len(one.bars)]
    skipped = sorted(file.skipped, key=lambda skip: skip.line)
    if not series:
        cause = f" Line {skipped[0].line}: {skipped[0].reason}" if skipped else ""
        raise BadInput(f"No row has both a date and a close that can be used.{cause}")
    refuse_sparse(np.concatenate([one.bars.date for one in series]))
    return PriceFile(series, skipped)


def _seems_garbled(sheet: Sheet) -> bool:
    """Whether the first lines have words beyond ASCII, and none is a heading that we know."""
    head = "\t".join(line[:2000] for line in sheet.lines[:10] if sheet.may_be_garbled)
    cells = [cell for cell in re.split(r'[\t,;|"]', head) if re.search(r"[^\W\0-\x7f]", cell)]
    return bool(cells) and not any(map(role_of, cells))


def _price_sheets(sheets: list[Sheet], options: Options) -> list[_PriceSheet]:
    """The sheets that hold prices; by preference, those whose headings say so."""
    found, refusals = [], []
    for sheet in sheets:
        try:
            header = find_header(sheet.lines)
            found.append(_PriceSheet(sheet, header, find_layout(header, options)))
        except BadInput as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0] if refusals else BadInput("The workbook has no visible sheet. Add one.")
    headed = [one for one in found if None in one.layout.blocks and not one.layout.notes]
    return headed or found


def _read_book(all_sheets: list[Sheet], options: Options) -> PriceFile:
    """A sheet for each ticker, named after it; or else the first sheet alone."""
    sheets = _price_sheets(all_sheets, options)
    symbols = [_sheet_symbol(one.sheet.name or "") for one in sheets]
    if len(sheets) == 1 or not all(symbols) or len(set(symbols)) < len(symbols):
        file = _read_sheet(sheets[0], options)
        for one in file.series if len(all_sheets) > 1 else []:
            one.notes.append(f"Of the workbook's sheets, only {sheets[0].sheet.name!r} was read.")
        return file
    check_ticker_count(len(sheets))
    book = PriceFile([], [])
    for symbol, sheet in zip(symbols, sheets, strict=True):
        file = _read_sheet(sheet, options)
        if len(file.series) != 1:
            raise BadInput(
                f"The workbook has prices on several sheets, and {sheet.sheet.name!r} is not one "
                "ticker's. Import that sheet as a file of its own."
            )
        file = _named(file, file.series[0], symbol)
        book.series.extend(file.series)
        book.skipped.extend(file.skipped)
    return book


def _sheet_symbol(name: str) -> str | None:
    is_word = re.fullmatch(r"[A-Z]?[a-z]+ ?\d*|\d+", name)  # Sheet1, Data, 2024
    return None if is_word else symbol_or_none(name)


def _read_sheet(found: _PriceSheet, options: Options) -> PriceFile:
    reader = SheetReader(found.sheet.lines, found.header, found.layout, options)
    found.sheet.lines.clear()  # the lines of a large file outweigh all that is made from them
    series, repeats = [], []
    for rows in reader.tickers():
        one, skipped = build_series(rows, options.zone)
        series.append(one)
        repeats += skipped
    return PriceFile(series, reader.skips.skipped + repeats)


def _pick(file: PriceFile, symbol: str) -> PriceFile:
    if len(file.series) < 2:
        for one in file.series:
            if one.symbol not in (None, symbol, symbol_or_none(symbol)):
                one.notes.append(f"The file calls its ticker {one.symbol}, not {symbol}.")
        return _named(file, file.series[0], symbol) if file.series else file
    for one in file.series:
        if one.symbol and one.symbol in (symbol, symbol_or_none(symbol)):
            skipped = [skip for skip in file.skipped if skip.symbol in (None, one.symbol)]
            return _named(PriceFile([one], skipped), one, symbol)
    symbols = [one.symbol for one in file.series if one.symbol]
    held = ", ".join(symbols[:20])
    more = f" and {len(symbols) - 20:,} more" if len(symbols) > 20 else ""
    raise BadInput(
        f"The file has no prices for {symbol}; it holds {held}{more}. "
        "Name one of those, or import it as a file of many tickers."
    )


def _named(file: PriceFile, series: FileSeries, symbol: str | None) -> PriceFile:
    for index, skip in enumerate(file.skipped):  # in place, as there may be millions
        file.skipped[index] = Skipped(skip.line, skip.reason, symbol)
    return PriceFile([replace(series, symbol=symbol)], file.skipped)
