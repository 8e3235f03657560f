"""The tickers that will be asked for again before the next night, and when."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import awaited, outages, removals, tickers
from app.services.context import Context
from app.services.series import ticker_rows
from tickcone.prices.deadlines import closed_days_after

IS_BEHIND = (awaited.c.ticker == tickers.c.ticker) & (awaited.c.day > tickers.c.last_date)


@dataclass
class Awaited:
    """A row of `awaited`."""

    ticker: str
    provider: str
    due_at: datetime
    day: date | None = None
    tries: int = 0
    stand_by_asked: bool = False


async def awaited_tickers(ctx: Context) -> dict[str, Awaited]:
    return {row.ticker: Awaited(**row._asdict()) for row in await ctx.db.rows(select(awaited))}


async def next_try_for(ctx: Context, symbols: Collection[str]) -> datetime | None:
    """When a day that any of them lacks is next asked for."""
    query = select(func.min(awaited.c.due_at)).where(IS_BEHIND, awaited.c.ticker.in_(symbols))
    due_at: datetime | None = (await ctx.db.rows(query))[0][0]
    return due_at


async def tracked_tickers(ctx: Context) -> dict[str, AnyRow]:
    return {row.ticker: row for row in await ticker_rows(ctx)}


async def missing_days(
    ctx: Context, tracked: Mapping[str, AnyRow], symbols: Collection[str]
) -> dict[str, list[date]]:
    """The closed days after each symbol's last bar, for those that are tracked and lack any."""

    def find(now: datetime) -> dict[str, list[date]]:
        ends = {
            one: (tracked[one].calendar, tracked[one].last_date) for one in symbols & tracked.keys()
        }
        days = {end: closed_days_after(*end, now) for end in set(ends.values())}
        return {symbol: days[end] for symbol, end in ends.items() if days[end]}

    return await asyncio.to_thread(find, ctx.now())


async def replace_awaited(
    tx: AsyncConnection, job_id: int, symbols: Collection[str], rows: Sequence[Awaited]
) -> None:
    """Of `symbols`, only `rows` wait from now on, less any that were removed during the job."""
    await tx.execute(delete(awaited).where(awaited.c.ticker.in_(symbols)))
    removed = set(await tx.scalars(select(removals.c.ticker).where(removals.c.last_job >= job_id)))
    if kept := [vars(row) for row in rows if row.ticker not in removed]:
        await tx.execute(insert(awaited), kept)


async def stop_awaiting(tx: AsyncConnection, symbol: str) -> bool:
    """Whether it was awaited. An outage then has one ticker fewer that waits."""
    if not (await tx.execute(delete(awaited).filter_by(ticker=symbol))).rowcount:
        return False
    left = select(func.count()).where(awaited.c.provider == outages.c.provider)
    await tx.execute(update(outages).values(waiting=left.scalar_subquery()))
    return True
