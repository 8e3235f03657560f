"""The worker's clock: the nightly run, and a sign of life."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from app.db.database import DatabaseAway
from app.services.context import Context
from app.services.monitoring import REPORT_IN_SECONDS, report_in
from app.services.nightly import queue_due_night


@asynccontextmanager
async def keeping_schedule(ctx: Context) -> AsyncIterator[None]:
    """Ticks on an interval and asks which night is due.

    A cron trigger would fire once per replica, drop a run missed in sleep and double one in autumn.
    """

    async def tick() -> None:
        with suppress(DatabaseAway):  # The next tick tries again.
            await report_in(ctx)
            await queue_due_night(ctx)

    await tick()
    scheduler = AsyncIOScheduler(timezone=UTC)
    scheduler.add_job(
        tick, "interval", seconds=REPORT_IN_SECONDS, coalesce=True, misfire_grace_time=None
    )
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)
