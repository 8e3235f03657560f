"""The worker's clock: nights, catching up, a sign of life, and tidying up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from app.db.faults import DatabaseAway
from app.services.catching_up import queue_catching_up
from app.services.context import Context
from app.services.memory import give_back_freed_memory
from app.services.monitoring import REPORT_IN_SECONDS, report_in
from app.services.nightly import queue_due_night
from app.services.prices.staging import clear_after_crashes

# The next tick tries again; and at shutdown, APScheduler would log a cancellation as a crash.
_NO_FAULT = (DatabaseAway, asyncio.CancelledError)


@asynccontextmanager
async def keeping_schedule(ctx: Context) -> AsyncIterator[None]:
    """Ticks on an interval and asks which night is due.

    A cron trigger would fire once per replica, drop a run missed in sleep and double one in autumn.
    """

    async def tick() -> None:
        with suppress(*_NO_FAULT):
            await queue_due_night(ctx)
            await queue_catching_up(ctx)

    async def show_life() -> None:
        """Apart from the tick, which can wait long for its turn to write."""
        with suppress(*_NO_FAULT):
            await report_in(ctx)

    async def tidy() -> None:
        with suppress(*_NO_FAULT):
            await clear_after_crashes(ctx)

    await show_life()
    await tick()
    scheduler = AsyncIOScheduler(timezone=UTC)
    for task in (show_life, tick, give_back_freed_memory):
        scheduler.add_job(
            task, "interval", seconds=REPORT_IN_SECONDS, coalesce=True, misfire_grace_time=None
        )
    scheduler.add_job(
        tidy, "interval", minutes=1, next_run_time=datetime.now(UTC), misfire_grace_time=None
    )
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)
