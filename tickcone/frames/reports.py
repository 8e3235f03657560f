"""Report dates as a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias, get_args

import pandas as pd

from tickcone.errors import BadInput
from tickcone.files.paths import read_bytes
from tickcone.files.report_dates import is_confirmed, read_report_file, read_timing
from tickcone.files.results import DateOrder
from tickcone.frames.arguments import one_of, warn
from tickcone.frames.columns import days_of, plain_name, require_columns, rows_by_ticker
from tickcone.prices.reports import Report, distinct_reports
from tickcone.prices.series import PriceSeries

Reports: TypeAlias = "pd.DataFrame | str | PathLike[str] | None"


def read_reports(
    path: str | PathLike[str], *, date_order: DateOrder | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Reads a file of companies' report dates. Skipped rows are told in a warning.

    Args:
        path: A file, such as a CSV, with the columns ticker, date and timing. The timing is
            before_open, after_close or empty.
        date_order: "dmy", "mdy" or "ymd", for dates that could be read either way.
        encoding: The text's encoding, such as "cp1251". By default it is detected.

    Returns:
        A row for each report: ticker, date, timing, confirmed.

    Raises:
        BadInput: The file can't be read, or has no such columns.

    Example:
        >>> tickcone.read_reports("reports.csv").timing.iloc[0]
        'before_open'
    """
    one_of("date_order", date_order, [*get_args(DateOrder), None])
    data = read_bytes(Path(path).expanduser())
    file = read_report_file(data, date_order=date_order, encoding=encoding)
    warn([f"Line {row.line} was left out. {row.reason}" for row in file.skipped])
    return report_frame(file.reports).drop(columns="source")


def report_frame(reports: Mapping[str, Sequence[Report]]) -> pd.DataFrame:
    rows = [(symbol, *report) for symbol, own in reports.items() for report in own]
    return pd.DataFrame(rows, columns=["ticker", *Report._fields]).astype({"date": "datetime64[s]"})


def reports_of(reports: Reports) -> dict[str, list[Report]]:
    """Each ticker's distinct reports, under its symbol in capitals."""
    if reports is None:
        return {}
    frame = read_reports(reports) if isinstance(reports, str | PathLike) else reports
    frame = frame.rename(columns=plain_name) if isinstance(frame, pd.DataFrame) else frame
    require_columns("reports", frame, ["ticker", "date"])
    cells = frame.reindex(columns=["timing", "confirmed"]).astype("string").fillna("")
    listed = []
    for day, (row, timing, confirmed) in zip(
        days_of(frame.date).tolist(), cells.itertuples(), strict=True
    ):
        try:
            listed.append(Report(day, read_timing(timing), is_confirmed(confirmed)))
        except BadInput as refusal:
            raise BadInput(f"reports, row {row}: {refusal}") from None
    owners = rows_by_ticker(frame.ticker.astype("string").str.strip().str.upper())
    return {
        symbol: distinct_reports([listed[at] for at in rows]) for symbol, rows in owners.items()
    }


def with_reports(
    tickers: Sequence[PriceSeries],
    given: Mapping[str, Sequence[Report]],
    kept: Mapping[str, Sequence[Report]] | None = None,
) -> list[PriceSeries]:
    """The dates just `given` replace a ticker's `kept` ones."""
    if given and not any(series.symbol.upper() in given for series in tickers):
        warn([f"No report date is for {tickers[0].symbol} or any other ticker of the prices."])
    dates = {**(kept or {}), **given}
    return [replace(series, reports=dates.get(series.symbol.upper(), ())) for series in tickers]
