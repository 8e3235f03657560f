"""The nightly run: refresh (which grades), fetch report dates, train once, publish and tidy up."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import awaited, backtests, jobs, nights, tickers
from app.schemas.models import Trained
from app.schemas.monitoring import NightReport
from app.services.context import Context, wall_clock
from app.services.factor_data import queue_factors
from app.services.forecasting.publishing import publish
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import enqueue, wait_for
from app.services.large_results import BACKTEST, drop_ownerless
from app.services.portfolios.record import publish_portfolios
from app.services.portfolios.tracking import lacking_anywhere
from app.services.prices.lists import downloaded_symbols
from app.services.prices.rounds import refresh_many
from app.services.prices.store import queue_training
from app.services.reports.fetching import fetch_reports
from app.settings import Settings
from tickcone import limits
from tickcone.errors import ProviderError
from tickcone.prices.symbols import is_simulated

_JOBS_KEPT_FOR = timedelta(days=30)
_JOBS_KEPT = 10_000
_BACKTESTS_KEPT = 50


def latest_due_night(settings: Settings, now: datetime) -> date:
    """Compares instants, so a clock time that daylight saving repeats or skips is due once."""
    today = now.astimezone(settings.timezone).date()
    due = datetime.combine(today, settings.refresh_at, settings.timezone).astimezone(UTC)
    return today if due <= now else today - timedelta(days=1)


async def queue_due_night(ctx: Context) -> None:
    """Safe to call at any time from any replica. After downtime, only the latest night runs."""
    night = latest_due_night(ctx.settings, ctx.now())
    recorded = select(nights.c.night).where(nights.c.night >= night).limit(1)
    if await ctx.db.row(recorded):
        return
    async with ctx.db.write() as tx:
        if await tx.scalar(recorded):
            return
        await tx.execute(insert(nights), {"night": night})
        if not all(map(is_simulated, await tx.scalars(select(tickers.c.ticker)))):
            await enqueue(tx, "nightly", {"night": night.isoformat()})
    ctx.jobs_changed.send()


async def run_night(ctx: Context, attempt: Attempt) -> NightReport:
    """Each step can be repeated, so a run that was cut short simply starts again."""
    report, failure = NightReport(night=attempt.request["night"], tickers=[]), None
    if ctx.settings.offline:
        await ctx.db.execute(delete(awaited))  # Nothing will come, so nothing may wait for it.
    else:
        own = await downloaded_symbols(ctx)
        await refresh_many(ctx, attempt, [*own, *await lacking_anywhere(ctx)], report, share=0.5)
        failure = report.why_nothing_came() if own else None
    await learn(ctx, attempt, report)
    await publish_all(ctx, report)
    async with ctx.db.write() as tx:
        await _prune(tx)
    await drop_ownerless(ctx, attempt, BACKTEST)
    return await end_night(ctx, attempt, report, failure, finishes=not failure)


async def learn(ctx: Context, attempt: Attempt, report: NightReport) -> None:
    """Fetches report dates, and trains once on them and the new bars."""
    await fetch_reports(ctx, attempt, report.reports, share=0.2)
    async with ctx.db.write() as tx:
        training = await queue_training(tx, delay=0)
        await queue_factors(ctx, tx, None)
    ctx.jobs_changed.send()
    # If training fails or takes too long, yesterday's model publishes tonight's forecasts.
    if result := (await wait_for(ctx, training, 6 * limits.WAIT_SECONDS)).result:
        report.trained = Trained(**result)
    attempt.progress = 0.85


async def publish_all(
    ctx: Context, report: NightReport, only: Collection[str] | None = None
) -> None:
    """`only` narrows the tickers, and not the portfolios."""
    report.published = await publish(ctx, only)
    await publish_portfolios(ctx)


async def end_night(
    ctx: Context, attempt: Attempt, report: NightReport, failure: str | None, *, finishes: bool
) -> NightReport:
    """Where a night or a catching up ends, well or badly. One that `finishes` is `last_night`."""
    if failure:
        raise ProviderError(f"No download worked. {failure}")
    async with ctx.db.write() as tx:
        if finishes:
            finished = update(nights).filter_by(night=report.night).values(finished_at=ctx.now())
            await tx.execute(finished)
        await attempt.succeed(tx, report)
    return report


async def _prune(tx: AsyncConnection) -> None:
    """Models are pruned as new ones are saved. The track record never is."""
    newest_job = await tx.scalar(select(func.max(jobs.c.id))) or 0
    old = (jobs.c.ended_at < wall_clock() - _JOBS_KEPT_FOR) | (jobs.c.id <= newest_job - _JOBS_KEPT)
    await tx.execute(delete(jobs).where(old, jobs.c.ended_at.is_not(None)))
    last_dropped = (await tx.scalar(select(func.max(backtests.c.id))) or 0) - _BACKTESTS_KEPT
    await tx.execute(delete(backtests).where(backtests.c.id <= last_dropped))
