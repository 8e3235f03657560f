"""Writes a ticker's report dates. Everything that changes them comes through here."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import new_version
from app.db.tables import packed_series, reports, tickers
from app.services.context import Context
from app.services.series import next_report_cell, pack_reports, unknown_ticker, unpack_reports
from tickcone.prices.reports import Report

Revision = Callable[[Sequence[Report]], list[Report]]


class Revised(NamedTuple):
    """A report that was moved or corrected counts as one of each."""

    added: list[Report]
    removed: list[Report]

    @property
    def changed(self) -> bool:
        return bool(self.added or self.removed)


def _dates_of(symbol: str) -> Select[date, Any]:
    return (
        select(tickers.c.last_date, packed_series.c.reports)
        .join(packed_series, packed_series.c.ticker == tickers.c.ticker)
        .where(tickers.c.ticker == symbol)
    )


async def stored_reports(ctx: Context, symbol: str) -> list[Report]:
    if not (row := await ctx.db.row(_dates_of(symbol))):
        raise unknown_ticker(symbol)
    return unpack_reports(row.reports)


async def revise_reports(tx: AsyncConnection, symbol: str, revision: Revision) -> Revised:
    """`revision` turns the stored reports into the new ones, distinct and in order."""
    if not (row := (await tx.execute(_dates_of(symbol))).first()):
        raise unknown_ticker(symbol)
    old = unpack_reports(row.reports)
    new = revision(old)
    revised = Revised(list(set(new) - set(old)), list(set(old) - set(new)))
    if revised.removed:
        days = [report.date for report in revised.removed]
        await tx.execute(delete(reports).filter_by(ticker=symbol).where(reports.c.date.in_(days)))
    if revised.added:
        rows = [{"ticker": symbol, **report._asdict()} for report in revised.added]
        await tx.execute(insert(reports), rows)
    if revised.changed:
        summary = {
            "next_report": next_report_cell(new, row.last_date),
            "version": await new_version(tx),
        }
        for table, values in ((tickers, summary), (packed_series, {"reports": pack_reports(new)})):
            await tx.execute(update(table).filter_by(ticker=symbol), values)
    return revised
