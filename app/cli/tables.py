"""Prints reports: as the API's JSON or CSV, or as a table for people."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from app.schemas.common import Report, Table
from app.schemas.csv_text import to_csv

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SHARES = {"change", "total_return", "cover80", "cover95", "direction", "explained", "risk_share"}
_RATIOS = {"r2", "loading", "vs_ewma", "vs_garch"}
_REMARKS_SHOWN = 10
# A terminal is too narrow for every column; CSV and JSON have them all.
_COLUMNS = {
    "Forecast": "ticker date lo95 lo80 median hi80 hi95",
    "Forecasts": "ticker date lo95 lo80 median hi80 hi95",
    "TrendReport": "quarter direction slope change r2 beyond_noise partial",
    "Backtest": "horizon forecaster cover80 cover95 vs_ewma vs_garch vs_garch_verdict",
    "Ticker": "ticker bars first_date last_date last_close currency",
    "Watchlist": "ticker source bars last_date last_close currency change stale",
    "TickerPca": "component variable loading explained",
    "WatchlistPca": "component ticker loading explained risk_share",
    "Briefing": "ticker text",
}


def printable(text: str) -> str:
    """Text from files and providers must not be able to steer the terminal."""
    return _CONTROL.sub(" ", text)


def show(report: Report, output: str) -> None:
    if output != "table":
        text = to_csv(report.table()) if output == "csv" else report.model_dump_json() + "\n"
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
        return
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    table, fields = report.table(), report.model_dump(exclude={"scores", "quarters"})
    rows = list(table.rows)[: len(fields["pooled"]) if "pooled" in fields else None]
    if rows:
        wanted = _COLUMNS.get(type(report).__name__, "").split() or table.columns
        console.print(_drawn(Table(table.columns, rows), wanted))
    for remark in list(_remarks(fields)) or ([] if rows else ["There is nothing to show."]):
        console.print(printable(remark))


def _drawn(table: Table, wanted: Sequence[str]) -> Any:
    import rich.box
    import rich.table

    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    rows = [[row[table.columns.index(name)] for name in wanted] for row in table.rows]
    for name, cell in zip(wanted, rows[0], strict=True):
        side: Any = "right" if type(cell) in (int, float) else "left"
        drawn.add_column(name, justify=side, overflow="fold")
    for row in rows:
        drawn.add_row(*map(_cell, wanted, row))
    return drawn


def _cell(column: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if column in _SHARES:
            return f"{value:.1%}"
        if column in _RATIOS:
            return f"{value:.3f}"
        return f"{value:,.2f}" if abs(value) >= 10 else f"{value:#.4g}"
    return "" if value is None else printable(str(value))


def _remarks(fields: dict[str, Any]) -> Iterator[str]:
    """The sentences that a flat table leaves out: evidence, notes, and whatever was skipped."""
    about = f"{fields['ticker']}: " if fields.get("ticker") else ""
    if evidence := fields.get("evidence"):
        unit = f" {fields['currency']}" if fields["currency"] else ""
        close = f"closed at {_cell('', fields['last_close'])}{unit} on {fields['as_of']}"
        stale = ", which is out of date" if fields["stale"] else ""
        yield f"{about}{close}{stale}; model {fields['model']}. {evidence['summary']}"
    if "pooled" in fields:
        yield f"Backtest {fields['id']}, all tickers together. --format csv adds each ticker."
    for text in filter(None, [fields.get("summary"), fields.get("note"), *fields.get("notes", [])]):
        yield f"{about}{text}"
    for number, component in enumerate(fields.get("components", []), 1):
        if reading := component.get("reading"):
            yield f"Component {number}: {reading}"
    left_out = [row for name in ("skipped", "held", "excluded") for row in fields.get(name, [])]
    for row in left_out[:_REMARKS_SHOWN]:
        what = row.get("ticker") or row.get("date") or f"line {row['line']}"
        yield f"{about}Left out {what}: {row['reason']}"
    if (more := len(left_out) - _REMARKS_SHOWN) > 0:
        yield f"{about}{more:,} more were left out. --format json lists them."
    for part in (*fields.get("tickers", []), *fields.get("forecasts", [])):
        if isinstance(part, dict):
            yield from _remarks(part)
