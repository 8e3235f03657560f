"""Runs a command's own jobs, with a progress bar, so that no server is needed."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from app.schemas.jobs import Job
from app.services.context import Context
from app.services.jobs.queue import POLL_SECONDS, cancel, get_job, wait_for
from app.worker.loop import working
from tickcone.errors import Conflict, TickconeError


def progress_bars() -> Progress:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@asynccontextmanager
async def running_own_jobs(ctx: Context, label: str) -> AsyncIterator[None]:
    async def follow(bars: Progress) -> None:
        bar = bars.add_task(label, total=1)
        while True:
            for job_id in list(ctx.awaited_jobs):
                bars.update(bar, completed=(await get_job(ctx, job_id)).progress)
            await asyncio.sleep(POLL_SECONDS)

    with progress_bars() as bars:
        async with working(ctx, only_awaited=True):
            following = asyncio.create_task(follow(bars))
            try:
                yield
            finally:
                following.cancel()


async def finished(ctx: Context, job: Job, label: str) -> Job:
    """The job once it has succeeded. Ctrl-C cancels it."""
    try:
        async with running_own_jobs(ctx, label):
            job = await wait_for(ctx, job.id, math.inf)
    except asyncio.CancelledError:
        with suppress(Conflict):
            await cancel(ctx, job.id)
        raise
    if job.state != "succeeded":
        raise TickconeError(job.error or f"Job {job.id} was cancelled.")
    return job
