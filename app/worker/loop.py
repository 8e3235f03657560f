"""Claims due jobs and runs them, a few of each kind, so that long ones starve nothing."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress

import structlog
from pydantic import BaseModel

from app.db.faults import DatabaseAway, DatabaseUnusable
from app.schemas.jobs import JobKind
from app.schemas.model_names import ON_DEMAND
from app.services.catching_up import run_catching_up
from app.services.compute.processes import ComputeDied
from app.services.context import Context
from app.services.factor_data import refresh_factors
from app.services.forecasting.backtests import run_backtest
from app.services.forecasting.training import run_training
from app.services.jobs.attempt import Attempt, Superseded, claim
from app.services.jobs.queue import POLL_SECONDS
from app.services.nightly import run_night
from app.services.prices.lists import run_add, run_refresh
from app.services.reports.fetching import run_reports
from app.worker.telling import telling
from tickcone.advice import Advice
from tickcone.errors import TickconeError

log = structlog.get_logger()

HANDLERS: dict[JobKind, Callable[[Context, Attempt], Awaitable[BaseModel]]] = {
    "refresh": run_refresh,
    "add": run_add,
    "factors": refresh_factors,
    "reports": run_reports,
    "nightly": run_night,
    "catch_up": run_catching_up,
    "train": run_training,
    **dict.fromkeys(ON_DEMAND, run_training),
    "backtest": run_backtest,
}
_AT_ONCE = {kind: 2 if kind in ("refresh", "add") else 1 for kind in HANDLERS}
_HEARTBEAT_SECONDS = 0.5
_PATIENCE_SECONDS = 5


@asynccontextmanager
async def working(ctx: Context, *, only_awaited: bool = False) -> AsyncIterator[None]:
    """Runs jobs and sends messages in the background. Unfinished jobs go back to the queue."""
    running: dict[asyncio.Task[None], Attempt] = {}
    # A flag, because a cancellation that arrives together with MySQL's answer can get lost.
    closing = asyncio.Event()
    claiming = asyncio.create_task(_claim_jobs(ctx, running, closing, only_awaited))
    try:
        async with nullcontext() if only_awaited else telling(ctx):
            yield
    finally:
        closing.set()
        ctx.jobs_changed.send()
        await asyncio.wait([claiming], timeout=_PATIENCE_SECONDS)
        if running:
            await asyncio.wait(list(running), timeout=_PATIENCE_SECONDS)


async def _claim_jobs(
    ctx: Context,
    running: dict[asyncio.Task[None], Attempt],
    closing: asyncio.Event,
    only_awaited: bool,
) -> None:
    while not closing.is_set():
        busy = Counter(attempt.kind for attempt in running.values())
        try:
            attempt = await claim(
                ctx,
                kinds=[kind for kind, most in _AT_ONCE.items() if busy[kind] < most],
                only=list(ctx.awaited_jobs) if only_awaited else None,
                besides=[attempt.job_id for attempt in running.values()],
            )
        except Exception as error:  # The loop must outlive whatever the database does.
            log.warning("Could not look for jobs", cause=str(error))
            await asyncio.sleep(1)
            continue
        if attempt:
            task = asyncio.create_task(_attend(ctx, attempt, closing))
            running[task] = attempt
            task.add_done_callback(running.pop)
            task.add_done_callback(lambda _: ctx.jobs_changed.send())
        else:
            await ctx.jobs_changed.wait(POLL_SECONDS)


async def _attend(ctx: Context, attempt: Attempt, closing: asyncio.Event) -> None:
    """Keeps the lease while the job runs, and stops the job if it is no longer ours."""
    structlog.contextvars.bind_contextvars(job=attempt.job_id, kind=attempt.kind)
    work = asyncio.create_task(_work(ctx, attempt))
    while not (await asyncio.wait([work], timeout=_HEARTBEAT_SECONDS))[0]:
        with suppress(DatabaseAway):
            if closing.is_set() or not (await attempt.renew(ctx) or attempt.concluded):
                work.cancel()
    if closing.is_set():
        with suppress(DatabaseAway):
            await attempt.hand_back(ctx, counts=False)


async def _work(ctx: Context, attempt: Attempt) -> None:
    # If even the outcome can't be recorded, the lease runs out and the job is tried again.
    with suppress(DatabaseAway, Superseded):
        try:
            result = await HANDLERS[attempt.kind](ctx, attempt)
            if not attempt.concluded:
                async with ctx.db.write() as tx:
                    await attempt.succeed(tx, result)
            log.info("Job succeeded")
        except Superseded:
            raise
        except DatabaseUnusable as error:
            log.error("The database refused this job", cause=str(error))
            await attempt.fail(ctx, str(error))
        except DatabaseAway as error:
            log.warning("The database failed this job", cause=str(error))
            await attempt.hand_back(ctx, counts=not await _outlast_outage(ctx))
        except ComputeDied:
            log.warning("A compute process died", attempt=attempt.number)
            await attempt.hand_back(ctx, counts=True)
        except TickconeError as error:
            log.info("Job failed", cause=str(error))
            await attempt.fail(ctx, str(error))
        except Exception:
            log.exception("Job crashed")
            cause = "An unexpected error ended this job. See the worker's log."
            await attempt.fail(ctx, Advice("internal_error", cause))


async def _outlast_outage(ctx: Context) -> bool:
    """Returns once the database answers: True if it was away, so that the job was not to blame."""
    was_away = False
    while True:
        try:
            await ctx.db.revision()
            return was_away
        except DatabaseAway:
            was_away = True
            await asyncio.sleep(1)
