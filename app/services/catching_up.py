"""Between nights: asks again for late days and for what an outage held up, and publishes."""

import random

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import awaited, jobs, nights
from app.schemas.jobs import UNFINISHED
from app.schemas.monitoring import NightReport
from app.services.context import Context
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import enqueue
from app.services.nightly import end_night, latest_due_night, learn, publish_all
from app.services.outages import current_outages
from app.services.prices.awaiting import awaited_tickers, tracked_tickers
from app.services.prices.next_try import hours_after
from app.services.prices.refresh import follow_up
from app.services.prices.rounds import refresh_many

_UNDER_WAY = select(jobs.c.id).where(
    jobs.c.state.in_(UNFINISHED), jobs.c.kind.in_(("nightly", "catch_up"))
)


async def queue_catching_up(ctx: Context) -> None:
    """Safe to call at any time from any replica."""
    is_due = awaited.c.due_at <= ctx.now()
    due = select(awaited.c.ticker).where(is_due, ~_UNDER_WAY.exists())
    if ctx.settings.offline or not await ctx.db.row(due.limit(1)):
        return
    async with ctx.db.write() as tx:
        if not (symbols := sorted(await tx.scalars(due))):
            return
        # In case the job is cancelled or fails. Otherwise it sets the next tries itself.
        await tx.execute(update(awaited).where(is_due).values(due_at=hours_after(ctx.now())))
        await _forget_fruitless_try(tx)
        await enqueue(tx, "catch_up", {"symbols": symbols})
    ctx.jobs_changed.send()


async def run_catching_up(ctx: Context, attempt: Attempt) -> NightReport:
    """The night's model serves. It trains only for new tickers, or for a night that had failed."""
    report = NightReport(night=latest_due_night(ctx.settings, ctx.now()), tickers=[])
    waiting, tracked = await awaited_tickers(ctx), await tracked_tickers(ctx)
    was_out = {outage.provider for outage in await current_outages(ctx)}
    symbols = [symbol for symbol in attempt.request["symbols"] if symbol in waiting]
    # The least tried go first, so that a few bad symbols never stand for all.
    random.Random(attempt.job_id).shuffle(symbols)
    symbols.sort(key=lambda symbol: waiting[symbol].tries)
    await refresh_many(ctx, attempt, symbols, report, share=0.5)

    if added := [symbol for symbol in report.with_new_bars() if symbol not in tracked]:
        async with ctx.db.write() as tx:
            await follow_up(ctx, tx, added)
    unfinished = select(nights.c.night).filter_by(night=report.night, finished_at=None)
    has_prices = any(outcome.state == "succeeded" for outcome in report.tickers)
    mends_night = has_prices and not report.outages and bool(await ctx.db.row(unfinished))
    if mends_night:
        await learn(ctx, attempt, report)
    await publish_all(ctx, report, None if mends_night else set(symbols) & tracked.keys())

    # An outage fails the job that finds it, and not one every hour.
    is_news = {outage.provider for outage in report.outages if outage.next_try} - was_out
    failure = report.why_nothing_came() if is_news else None
    return await end_night(ctx, attempt, report, failure, finishes=mends_night)


async def _forget_fruitless_try(tx: AsyncConnection) -> None:
    """So that the list of jobs has those that brought something, and the latest."""
    newest_first = select(jobs).filter_by(kind="catch_up").order_by(jobs.c.id.desc())
    last = (await tx.execute(newest_first.limit(1))).first()
    if last and last.state == "succeeded":
        report = NightReport(**last.result)
        has_errors = any(one.state == "failed" for one in report.tickers)
        if not (report.with_new_bars() or report.published or report.trained or has_errors):
            await tx.execute(delete(jobs).filter_by(id=last.id))
