"""Price files as a DataFrame."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from tickcone.errors import BadInput, TickconeError
from tickcone.files.paths import price_files, read_bytes
from tickcone.files.reader import read_price_file
from tickcone.files.results import DateOrder, Decimal
from tickcone.frames.arguments import one_of, warn
from tickcone.frames.prices import UNNAMED, Prices, frame_of, screened_series, series_of
from tickcone.prices.bars import Bars
from tickcone.prices.exchanges import calendar_from_dates
from tickcone.prices.gaps import gap_notes
from tickcone.prices.payout_columns import ALREADY_HELD
from tickcone.prices.series import PriceSeries
from tickcone.prices.symbols import parse_symbol, standard_label

File = str | PathLike[str]


def read_prices(
    source: "File | Iterable[File] | bytes | Prices",
    ticker: str | None = None,
    *,
    screen: bool = True,
    date_order: DateOrder | None = None,
    decimal: Decimal | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Reads daily prices as the service's import does. Skipped rows are told in a warning.

    Args:
        source: A file (CSV, a workbook, JSON or Parquet), a folder or a list of them, or a file's
            bytes. A DataFrame in any layout that `fit` takes is brought to this function's.
        ticker: Whose prices the file holds, or which of its tickers to take. By default what the
            file says, or else the file's own name.
        screen: Whether to leave out bad prints, and mend unit flips and unadjusted splits. The
            other functions take the result as it is.
        date_order: "dmy", "mdy" or "ymd", for dates that could be read either way.
        decimal: "point" or "comma", for numbers that could.
        timezone: The exchange's zone, such as "Asia/Tokyo", for stamps that are instants.
        encoding: The text's encoding, such as "cp1251". By default it is detected.

    Returns:
        A row for each ticker and day: ticker, date, open, high, low, close, volume; and dividend
        and split if the file has any. Prices are split-adjusted. A dividend is all that was paid
        and is not in the closes already; it is NaN where that is not known.

    Raises:
        BadInput: A file can't be read, or leaves something open that an argument must settle.

    Example:
        >>> prices = tickcone.read_prices("KO.csv", ticker="KO")
        >>> list(prices.columns)
        ['ticker', 'date', 'open', 'high', 'low', 'close', 'volume']
    """
    one_of("date_order", date_order, [*get_args(DateOrder), None])
    one_of("decimal", decimal, [*get_args(Decimal), None])
    how: dict[str, Any] = {"date_order": date_order, "decimal": decimal, "timezone": timezone}
    how |= {"encoding": encoding, "symbol": None if ticker is None else parse_symbol(str(ticker))}
    if isinstance(source, pd.DataFrame | pd.Series):
        tickers = _picked(series_of(source, screened=False), ticker)
    elif isinstance(source, bytes):
        tickers = _read(source, UNNAMED, how)
    else:
        tickers = _read_files(source, how)
    tickers = screened_series(tickers) if screen else tickers
    gaps = {one.symbol: gap_notes(one.bars, Bars.empty(), one.calendar_name) for one in tickers}
    warn([f"{symbol}: {note}" for symbol, notes in gaps.items() for note in notes])
    return frame_of(tickers)


def _picked(tickers: list[PriceSeries], ticker: str | None) -> list[PriceSeries]:
    if ticker is None:
        return tickers
    ticker = standard_label(ticker)
    if len(tickers) == 1:
        calendar = calendar_from_dates(ticker.upper(), tickers[0].bars.date)
        return [replace(tickers[0], symbol=ticker, calendar_name=calendar)]
    if not (chosen := [series for series in tickers if series.symbol == ticker]):
        raise BadInput(f"The frame has no prices for {ticker}. Name one of its tickers.")
    return chosen


def _read_files(source: File | Iterable[File], how: dict[str, Any]) -> list[PriceSeries]:
    names = (
        list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    )
    if not all(isinstance(name, str | PathLike) for name in names):
        raise BadInput("source must be a path, a list of paths, a file's bytes or a DataFrame.")
    paths = [path for name in names for path in price_files(Path(name).expanduser())]
    if not paths or (how["symbol"] and len(paths) > 1):
        raise BadInput(f"Found {len(paths)} price files. Give at least one; with ticker, just one.")
    found: dict[str, tuple[Path, PriceSeries]] = {}
    for path in paths:
        data = read_bytes(path)
        try:
            tickers = _read(data, standard_label(path.stem.upper()), how)
        except TickconeError as error:
            raise type(error)(f"{path.name}: {error}") from None
        for series in tickers:
            if series.symbol in found:
                raise BadInput(
                    f"{found[series.symbol][0].name} and {path.name} both hold {series.symbol}. "
                    "Read them one by one, and join the frames with pandas.concat."
                )
            found[series.symbol] = path, series
    return [found[symbol][1] for symbol in sorted(found)]


def _read(data: bytes, if_unnamed: str, how: dict[str, Any]) -> list[PriceSeries]:
    file, tickers, remarks = read_price_file(data, **how), [], []
    for part in file.series:
        symbol = part.symbol or if_unnamed
        calendar = calendar_from_dates(symbol, part.bars.date)
        known = part.payouts_known
        tickers.append(PriceSeries(symbol, calendar, part.bars, part.actions, payouts_known=known))
        remarks += [f"{symbol}: {note}" for note in part.notes if note != ALREADY_HELD]
    remarks += [
        f"{row.symbol or if_unnamed}: Line {row.line} was left out. {row.reason}"
        for row in file.skipped
    ]
    warn(remarks)
    return tickers
