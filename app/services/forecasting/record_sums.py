"""Keeps the track record summed by day, so that reading it takes no longer as it grows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.record_blocks import (
    ALL_TICKERS,
    blocks_of,
    empty_block,
    pack_block,
    place_of,
    unpack_block,
)
from app.db.tables import grades, published, record_sums
from app.services.context import Context
from tickcone.arrays import Floats

WITH_GRADES = published.outerjoin(
    grades,
    (grades.c.ticker == published.c.ticker)
    & (grades.c.origin == published.c.origin)
    & (grades.c.horizon == published.c.horizon),
)
_FORECASTS = select(
    *published.c["ticker", "origin", "horizon", "live"],
    grades.c.log_return,
    *published.c["quantiles", "baseline_quantiles"],
).select_from(WITH_GRADES)
_TICKERS_AT_ONCE = 20


async def update_sums(tx: AsyncConnection, symbol: str, since: date) -> None:
    """Call it after any change to the ticker's forecasts or grades from that origin on."""
    await update_sums_of(tx, [symbol], since)


async def update_sums_of(tx: AsyncConnection, symbols: Sequence[str], since: date) -> None:
    """The same for several tickers, which rewrites the sums of all only once."""
    forecasts = defaultdict(list)
    query = _FORECASTS.where(published.c.ticker.in_(symbols), published.c.origin >= since)
    for symbol, *forecast in await tx.execute(query):
        forecasts[symbol].append(forecast)
    first_block, first_row = place_of(since)
    affected = record_sums.c.ticker.in_([*symbols, ALL_TICKERS]) & (
        record_sums.c.block >= first_block
    )
    stored: dict[tuple[str, int], Floats] = defaultdict(empty_block)
    for row in await tx.execute(select(record_sums).where(affected)):
        stored[row.ticker, row.block] = unpack_block(row.arrays)
    for symbol in symbols:
        new = blocks_of(forecasts[symbol])
        for block in {*new, *(block for ticker, block in stored if ticker == symbol)}:
            change = new.get(block, 0) - stored[symbol, block]
            change[: first_row if block == first_block else 0] = 0
            stored[symbol, block] += change
            stored[ALL_TICKERS, block] += change
    await tx.execute(delete(record_sums).where(affected))
    if kept := [
        {"ticker": ticker, "block": block, "arrays": pack_block(ticker, sums)}
        for (ticker, block), sums in stored.items()
        if sums[..., 0].any()
    ]:
        await tx.execute(insert(record_sums), kept)


async def erase_record(tx: AsyncConnection, symbol: str) -> bool:
    """Whether there was one."""
    await tx.execute(delete(grades).filter_by(ticker=symbol))
    erased = await tx.execute(delete(published).filter_by(ticker=symbol))
    await update_sums(tx, symbol, date.min)
    return bool(erased.rowcount)


async def read_sums(
    ctx: Context, symbols: Sequence[str], start: date | None, end: date | None
) -> dict[int, Floats]:
    """Of these tickers together, or of all: the blocks that overlap the period."""
    in_period: ColumnElement[Any] = record_sums.c.block.between(
        place_of(start or date.min)[0], place_of(end or date.max)[0]
    )
    symbols = symbols or [ALL_TICKERS]
    blocks: dict[int, Floats] = defaultdict(empty_block)
    for first in range(0, len(symbols), _TICKERS_AT_ONCE):
        of_these = record_sums.c.ticker.in_(symbols[first : first + _TICKERS_AT_ONCE])
        for row in await ctx.db.rows(select(record_sums).where(of_these, in_period)):
            blocks[row.block] += unpack_block(row.arrays)
    return blocks
