"""Asking for slow work, following it and cancelling it."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from hashlib import sha256
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Select, Update, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import jobs
from app.schemas.jobs import UNFINISHED, Job, JobKind, JobQuery, Jobs
from app.services.callers import standing_aside, stop_if_caller_left
from app.services.context import Context, wall_clock
from app.services.missing import not_stored
from tickcone import limits
from tickcone.advice import Advice, Remedy
from tickcone.errors import Conflict, Unavailable

POLL_SECONDS = 0.2
_SHOWN = select(*(jobs.c[name] for name in Job.model_fields))
# Everyone who waits shares this one query.
_UNFINISHED_IDS = select(jobs.c.id).where(jobs.c.state.in_(UNFINISHED))
_TEXT_A_PAGE = 2**18


async def enqueue(
    tx: AsyncConnection,
    kind: JobKind,
    request: dict[str, Any],
    *,
    ticker: str | None = None,
    delay: float = 0,
) -> int:
    """The id of a job that will start after `tx` commits: the same one if it is already waiting."""
    text = orjson.dumps([kind, ticker, request], option=orjson.OPT_SORT_KEYS)
    digest = sha256(text).hexdigest()
    now = wall_clock()
    due_at = now + timedelta(seconds=delay)
    waiting = (jobs.c.state == "queued") & (jobs.c.request_digest == digest)
    if same := await tx.scalar(select(jobs.c.id).where(waiting)):
        # The update keeps a worker from claiming it before this transaction's data is visible.
        held = await tx.execute(
            update(jobs).where(jobs.c.id == same, waiting).values(due_at=due_at)
        )
        if held.rowcount:
            return int(same)
    row: dict[str, Any] = {
        "kind": kind,
        "ticker": ticker,
        "request": request,
        "request_digest": digest,
    }
    row |= {"state": "queued", "progress": 0, "attempts": 0, "due_at": due_at, "created_at": now}
    return (await tx.execute(insert(jobs), row)).lastrowid


async def submit(
    ctx: Context, kind: JobKind, request: dict[str, Any], *, ticker: str | None = None
) -> Job:
    """Queues a user's request. Only those are bounded: the product's own never pile up."""
    async with ctx.db.write() as tx:
        count_waiting = select(func.count()).where(jobs.c.state == "queued")
        before = (await tx.execute(count_waiting)).scalar_one()
        job_id = await enqueue(tx, kind, request, ticker=ticker)
        if (await tx.execute(count_waiting)).scalar_one() > max(before, limits.QUEUED_JOBS):
            cause = f"{limits.QUEUED_JOBS:,} jobs are waiting. Try again when there are fewer."
            as_one = Remedy("send many symbols as one list", call="POST /tickers")
            raise Unavailable(Advice("queue_full", cause, as_one))
    ctx.jobs_changed.send()
    return await get_job(ctx, job_id)


async def get_job(ctx: Context, job_id: int) -> Job:
    if not (row := await ctx.db.row(_SHOWN.where(jobs.c.id == job_id))):
        raise not_stored(f"There is no job {job_id}.", "GET /jobs")
    return Job(**row._asdict())


async def wait_for(ctx: Context, job_id: int, seconds: float) -> Job:
    """The job once it has ended, or as it stands when the time is up."""
    deadline = time.monotonic() + seconds
    if (job := await get_job(ctx, job_id)).ended or seconds <= 0:
        return job
    ctx.awaited_jobs.add(job_id)
    try:
        async with standing_aside():
            while (left := deadline - time.monotonic()) > 0 and not ctx.stopping:
                stop_if_caller_left()
                if (job_id,) not in await ctx.db.shared_rows(_UNFINISHED_IDS):
                    break
                await ctx.jobs_changed.wait(min(left, POLL_SECONDS))
    finally:
        ctx.awaited_jobs.discard(job_id)
    return await get_job(ctx, job_id)


async def list_jobs(ctx: Context, request: JobQuery) -> AsyncIterator[Jobs]:
    wanted = request.model_dump(include={"state", "kind"}, exclude_none=True)
    query = select(jobs.c.id, func.length(jobs.c.result)).filter_by(**wanted)
    if request.tickers:
        query = query.where(jobs.c.ticker.in_(request.tickers))
    sizes = await ctx.db.rows(query.order_by(jobs.c.id.desc()).limit(request.limit))
    return _pages(ctx, sizes, _SHOWN.filter_by(**wanted).order_by(jobs.c.id.desc()))


async def _pages(ctx: Context, sizes: Sequence[AnyRow], query: Select[Any]) -> AsyncIterator[Jobs]:
    """By the size of the results, since a night's can name thousands of tickers."""
    pages: defaultdict[int, list[int]] = defaultdict(list, {0: []})
    text = 0
    for job_id, size in sizes:
        pages[text // _TEXT_A_PAGE].append(job_id)
        text += (size or 0) + 300
    for ids in pages.values():
        rows = await ctx.db.rows(query.where(jobs.c.id.in_(ids)))
        yield Jobs(jobs=[Job(**row._asdict()) for row in rows])


def cancellation(which: ColumnElement[bool]) -> Update:
    unfinished = update(jobs).where(which, jobs.c.state.in_(UNFINISHED))
    return unfinished.values(state="cancelled", ended_at=wall_clock())


async def cancel(ctx: Context, job_id: int) -> Job:
    await ctx.db.execute(cancellation(jobs.c.id == job_id))
    ctx.jobs_changed.send()
    job = await get_job(ctx, job_id)
    if job.state != "cancelled":
        raise Conflict(f"Job {job_id} has already {job.state}, so there is nothing to cancel.")
    return job
