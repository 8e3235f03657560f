"""Whether anything has changed, and which jobs are under way. It reads no job's result."""

from datetime import timedelta

from sqlalchemy import func, select

from app.db.tables import jobs
from app.schemas.activity import Activity, ActivityQuery, JobInBrief
from app.schemas.jobs import UNFINISHED
from app.services.context import Context, wall_clock
from app.services.monitoring import worker_is_running

_BRIEF = select(*(jobs.c[name] for name in JobInBrief.model_fields), jobs.c.due_at)
_UNFINISHED = _BRIEF.where(jobs.c.state.in_(UNFINISHED))
_LAST_JOB = select(func.max(jobs.c.id))
_MOST_NEWER = 200
_OVERDUE = timedelta(seconds=2)  # An idle worker looks for jobs ten times as often.


async def activity(ctx: Context, request: ActivityQuery) -> Activity:
    last_job = (await ctx.db.shared_rows(_LAST_JOB))[0][0] or 0
    unfinished = await ctx.db.shared_rows(_UNFINISHED)
    rows = {row.id: row for row in unfinished}
    if request.after is not None and request.after < last_job:
        newer = _BRIEF.where(jobs.c.id > request.after).order_by(jobs.c.id.desc())
        rows |= {row.id: row for row in await ctx.db.rows(newer.limit(_MOST_NEWER))}
    now = wall_clock()
    is_worked_on = any(row.state == "running" and row.due_at > now for row in unfinished)
    is_overdue = any(row.due_at < now - _OVERDUE for row in unfinished)
    return Activity(
        # Read last, so that it includes whatever an ended job has stored.
        revision=await ctx.db.revision(),
        last_job=last_job,
        stalled=is_overdue and not is_worked_on and not await worker_is_running(ctx),
        jobs=[JobInBrief(**rows[job_id]._asdict()) for job_id in sorted(rows)],
    )
