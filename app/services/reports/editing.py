"""Listing, importing and removing report dates."""

import asyncio
from contextlib import suppress
from functools import partial

from sqlalchemy.ext.asyncio import AsyncConnection

from app.schemas.common import PeriodQuery
from app.schemas.report_changes import (
    ImportedReports,
    RemovedReports,
    ReportImport,
    ReportImportOptions,
)
from app.schemas.reports import ReportDate, ReportDates
from app.schemas.tickers import SkippedLine
from app.services.context import Context
from app.services.prices.store import queue_training
from app.services.reports.merging import with_file
from app.services.reports.store import revise_reports, stored_reports
from app.services.series import ticker_rows
from tickcone.errors import NotFound
from tickcone.files.report_dates import read_report_file
from tickcone.prices.reports import distinct_reports


async def list_reports(ctx: Context, symbol: str, request: PeriodQuery) -> ReportDates:
    stored = await stored_reports(ctx, symbol)
    listed = [ReportDate(**report._asdict()) for report in stored if request.holds(report.date)]
    return ReportDates(ticker=symbol, reports=listed)


async def remove_reports(ctx: Context, symbol: str, request: PeriodQuery) -> RemovedReports:
    async with ctx.db.write() as tx:
        revised = await revise_reports(
            tx, symbol, lambda stored: [one for one in stored if not request.holds(one.date)]
        )
        if revised.changed:
            await queue_training(tx)
    return RemovedReports(ticker=symbol, removed=len(revised.removed))


async def import_reports(ctx: Context, data: bytes, options: ReportImportOptions) -> ReportImport:
    """The whole file is read first, so a bad one changes nothing."""
    file = await asyncio.to_thread(read_report_file, data, **options.model_dump())
    skipped = [SkippedLine(line=row.line, reason=row.reason) for row in file.skipped]
    answer = ReportImport(tickers=[], unknown=[], skipped=skipped)
    tracked = {row.ticker for row in await ticker_rows(ctx)}

    async def import_ticker(tx: AsyncConnection, symbol: str) -> None:
        rows = file.reports[symbol]
        given = distinct_reports(rows)
        revision = partial(with_file, given=given, today=ctx.now().date())
        with suppress(NotFound):  # It was removed just now.
            added, removed = await revise_reports(tx, symbol, revision)
            answer.tickers.append(
                ImportedReports(
                    ticker=symbol,
                    reports=len(given),
                    added=len(added),
                    replaced=len(removed),
                    repeated=len(rows) - len(given),
                )
            )
            if added or removed:
                await queue_training(tx)

    answer.unknown = sorted(file.reports.keys() - tracked)
    await ctx.db.write_each(sorted(file.reports.keys() & tracked), import_ticker)
    return answer
