"""Removing a ticker."""

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import (
    grades,
    jobs,
    messages,
    metadata,
    published,
    record_sums,
    removals,
    tickers,
)
from app.schemas.tickers import RemovalQuery
from app.services.context import Context
from app.services.forecasting.backtest_reports import forget_scores
from app.services.forecasting.record_sums import erase_record
from app.services.forecasting.registry import drop_orphans
from app.services.jobs.queue import cancellation
from app.services.portfolios.anchors import refuse_if_held
from app.services.prices.awaiting import stop_awaiting
from app.services.prices.store import queue_training, settle
from app.services.series import unknown_ticker
from tickcone.errors import NotFound

# A record that could forget its losers would flatter the forecasts. What has fired is still sent.
_KEPT = {jobs, published, grades, record_sums, messages}


async def remove_ticker(ctx: Context, symbol: str, request: RemovalQuery) -> None:
    """With `purge`, it also takes a ticker of which only the record is left.

    A symbol that an outage has kept out so far is no longer waited for.
    """
    async with ctx.db.write() as tx:
        await settle(tx, symbol)  # so that its record has every grade that its bars give
        was_erased = request.purge and await erase_record(tx, symbol)
        was_awaited = await stop_awaiting(tx, symbol)
        if not await tx.scalar(select(tickers.c.ticker).filter_by(ticker=symbol)):
            if was_awaited:
                await _stop_earlier_jobs(tx, symbol)
            elif not was_erased:
                raise unknown_ticker(symbol)
            return
        await refuse_if_held(tx, symbol)
        for table in metadata.tables.values():
            if "ticker" in table.c and table not in _KEPT:
                await tx.execute(delete(table).filter_by(ticker=symbol))
        await _stop_earlier_jobs(tx, symbol)
        await drop_orphans(tx)
        await forget_scores(tx, symbol)
        await queue_training(tx)


async def _stop_earlier_jobs(tx: AsyncConnection, symbol: str) -> None:
    await tx.execute(cancellation(jobs.c.ticker == symbol))
    last_job = await tx.scalar(select(func.max(jobs.c.id))) or 0
    await tx.execute(delete(removals).filter_by(ticker=symbol))
    await tx.execute(insert(removals), {"ticker": symbol, "last_job": last_job})
    # The same list, sent again from now on, must be a job of its own.
    await tx.execute(update(jobs).filter_by(kind="add", state="queued").values(request_digest=""))


async def refuse_to_bring_back(tx: AsyncConnection, symbol: str, job_id: int) -> None:
    """For a job that is about to start tracking the symbol."""
    if job_id <= (await tx.scalar(select(removals.c.last_job).filter_by(ticker=symbol)) or 0):
        raise NotFound(f"{symbol} was removed after this job was asked for, so it stays removed.")
