"""Listing, adding and removing tickers."""

import asyncio
from collections.abc import Sequence
from datetime import date, datetime
from math import isfinite

from app.db.database import AnyRow
from app.providers.table import PROVIDERS
from app.schemas.common import WatchlistQuery
from app.schemas.jobs import Job
from app.schemas.tickers import SkippedLine, SymbolList, Ticker, Watchlist
from app.services.context import Context
from app.services.jobs.queue import submit
from app.services.prices.store import check_room_for
from app.services.series import ticker_rows
from tickcone.errors import BadInput
from tickcone.prices.calendars import as_moment
from tickcone.prices.deadlines import stale_from
from tickcone.prices.symbols import is_simulated


def this_hour(ctx: Context) -> datetime:
    """Answers see the time by the hour, so that they can be cached that long."""
    return ctx.now().replace(minute=0, second=0, microsecond=0)


def is_stale(symbol: str, calendar: str, last_date: date, now: datetime) -> bool:
    if is_simulated(symbol):
        return False
    return bool(stale_from(calendar, last_date) < as_moment(now))


async def watchlist(ctx: Context, request: WatchlistQuery) -> Watchlist:
    return Watchlist(tickers=await listed(ctx, await ticker_rows(ctx, request.tickers)))


async def listed(ctx: Context, rows: Sequence[AnyRow]) -> list[Ticker]:
    now = this_hour(ctx)
    return await asyncio.to_thread(lambda: [_ticker(row, now) for row in rows])


async def one_ticker(ctx: Context, symbol: str) -> Ticker:
    (row,) = await ticker_rows(ctx, [symbol])
    return await asyncio.to_thread(_ticker, row, this_hour(ctx))


def _ticker(row: AnyRow, now: datetime) -> Ticker:
    change = row.last_close / row.previous_close - 1 if (row.previous_close or 0) > 0 else None
    return Ticker(
        **row._asdict(),
        change=change if change is not None and isfinite(change) else None,
        stale=is_stale(row.ticker, row.calendar, row.last_date, now),
        provider=PROVIDERS[row.source].title if row.source in PROVIDERS else None,
        simulated=is_simulated(row.ticker),
    )


async def add_tickers(ctx: Context, listed: SymbolList | bytes) -> Job:
    """Takes symbols, or the text of a ticker list."""
    from tickcone.files.ticker_list import read_ticker_list

    skipped = []
    if isinstance(listed, bytes):
        found = await asyncio.to_thread(read_ticker_list, listed)
        symbols = found.symbols
        skipped = [SkippedLine(**row._asdict()).model_dump() for row in found.unused()]
    else:
        symbols = listed.symbols
    if not symbols:
        raise BadInput("The list holds no symbol. Give one a line, or separate them with commas.")
    await check_room_for(ctx, symbols)
    return await submit(ctx, "add", {"symbols": symbols, "skipped": skipped})
