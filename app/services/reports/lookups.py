"""When each source's long history of a ticker's reports is worth reading again."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import report_lookups, tickers
from app.services.context import Context
from tickcone.prices.reports import Report

SELDOM, WEEKLY = timedelta(60), timedelta(7)


class Lookup(NamedTuple):
    read_on: date | None = None
    had_dates: bool = False

    def is_due(self, today: date, every: timedelta = SELDOM) -> bool:
        return not self.read_on or today - self.read_on >= every

    def has_missed(self, stored: Sequence[Report], coming: Sequence[Report], today: date) -> bool:
        """Whether a report has happened since it was read."""
        if any((self.read_on or today) <= report.date < today for report in stored):
            return True
        # With nothing scheduled, a new date far off says that the overdue one has happened.
        is_unscheduled = bool(stored) and stored[-1].date < today
        return is_unscheduled and any(report.date - today > SELDOM for report in coming)


async def lookups_of(ctx: Context, symbol: str) -> defaultdict[str, Lookup]:
    """By source."""
    rows = await ctx.db.rows(select(report_lookups).filter_by(ticker=symbol))
    return defaultdict(Lookup, {row.source: Lookup(row.read_on, row.had_dates) for row in rows})


async def note_lookup(tx: AsyncConnection, symbol: str, source: str, lookup: Lookup) -> None:
    key = {"ticker": symbol, "source": source}
    await tx.execute(delete(report_lookups).filter_by(**key))
    if await tx.scalar(select(tickers.c.ticker).filter_by(ticker=symbol)):
        await tx.execute(insert(report_lookups), key | lookup._asdict())


async def expire_lookups(tx: AsyncConnection, symbol: str) -> None:
    await tx.execute(update(report_lookups).filter_by(ticker=symbol).values(read_on=None))
