"""Listing, importing and removing report dates."""

import asyncio
from collections import defaultdict
from functools import partial

from sqlalchemy import select

from app.db.tables import tickers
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
from tickcone.files.report_dates import read_report_file
from tickcone.prices.reports import distinct_reports
from tickcone.prices.spellings import symbol_or_none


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
    """One transaction: all of the file, or nothing."""
    file = await asyncio.to_thread(read_report_file, data, **options.model_dump())
    skipped = [SkippedLine(line=row.line, reason=row.reason) for row in file.skipped]
    answer = ReportImport(tickers=[], unknown=[], skipped=skipped)
    async with ctx.db.write() as tx:
        # The reader spells symbols the standard way, and a tracked one may be spelled another.
        tracked = defaultdict(list)
        for symbol in await tx.scalars(select(tickers.c.ticker)):
            tracked[symbol_or_none(symbol)].append(symbol)
        for name, rows in sorted(file.reports.items()):
            given = distinct_reports(rows)
            revision = partial(with_file, given=given, today=ctx.now().date())
            if name not in tracked:
                answer.unknown.append(name)
            for symbol in tracked[name]:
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
        if any(one.added or one.replaced for one in answer.tickers):
            await queue_training(tx)
    return answer
