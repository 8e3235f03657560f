"""Health, and the figures that an operator watches."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from shutil import disk_usage

from sqlalchemy import delete, func, insert, select, update

from app.db.faults import DatabaseUnwritable
from app.db.tables import jobs, nights, staged_series, state
from app.providers.table import DEFAULT_PROVIDER
from app.schemas.messages import MessageQuery
from app.schemas.monitoring import Health
from app.services.context import Context, wall_clock
from app.services.messages.operations import list_messages
from app.services.outages import current_outages
from tickcone import __version__
from tickcone.limits import MIB

REPORT_IN_SECONDS = 5
_LEAST_ROOM = 8 * MIB


@dataclass(frozen=True)
class Vitals:
    jobs: dict[tuple[str, str], int]  # by kind and state
    night_finished_at: datetime | None
    worker_running: bool
    providers_out: dict[str, bool]
    messages_waiting: dict[int, int]  # by destination


async def report_in(ctx: Context) -> None:
    await ctx.db.execute(update(state).values(worker_seen_at=wall_clock()))


async def worker_is_running(ctx: Context) -> bool:
    ((seen,),) = await ctx.db.rows(select(state.c.worker_seen_at))
    return _is_recent(seen)


def _is_recent(seen: datetime | None) -> bool:
    return seen is not None and wall_clock() - seen < timedelta(seconds=4 * REPORT_IN_SECONDS)


async def health(ctx: Context) -> Health:
    await ctx.db.revision()  # It gives up on a frozen server within seconds.
    await _require_room_to_write(ctx)
    night = select(func.max(nights.c.night)).where(nights.c.finished_at.is_not(None))
    ((seen, last_night),) = await ctx.db.rows(
        select(state.c.worker_seen_at, night.scalar_subquery())
    )
    return Health(
        version=__version__,
        database="sqlite" if ctx.db.is_sqlite else "mysql",
        worker="running" if _is_recent(seen) else "absent",
        worker_seen_at=seen,
        last_night=last_night,
        offline=ctx.settings.offline,
        provider=ctx.providers[DEFAULT_PROVIDER].title,
        providers={
            name: one.title for name, one in ctx.providers.items() if not one.missing_setting()
        },
        outages=await current_outages(ctx),
    )


async def _require_room_to_write(ctx: Context) -> None:
    if ctx.db.is_sqlite:
        free = disk_usage(Path(str(ctx.db.url.database)).parent).free
        if free < _LEAST_ROOM:
            raise DatabaseUnwritable(
                f"The database's disk is full: {free / MIB:.1f} MiB are left. Free space."
            )
    if ctx.db.refused_a_write:  # Only a write of some size can tell whether that has passed.
        key = {"ticker": "", "import_id": 0}
        async with ctx.db.write() as tx:
            await tx.execute(delete(staged_series).filter_by(**key))
            await tx.execute(
                insert(staged_series), key | {"staged_at": wall_clock(), "arrays": bytes(4 * MIB)}
            )
        await ctx.db.execute(delete(staged_series).filter_by(**key))
        ctx.db.refused_a_write = False


async def vitals(ctx: Context) -> Vitals:
    now = await health(ctx)
    out = {outage.provider for outage in now.outages}
    counts = select(jobs.c.kind, jobs.c.state, func.count()).group_by(jobs.c.kind, jobs.c.state)
    ((finished_at,),) = await ctx.db.rows(select(func.max(nights.c.finished_at)))
    backlogs = (await list_messages(ctx, MessageQuery(limit=1))).destinations
    return Vitals(
        messages_waiting={one.number: one.waiting for one in backlogs},
        jobs={(kind, job_state): count for kind, job_state, count in await ctx.db.rows(counts)},
        night_finished_at=finished_at,
        worker_running=now.worker == "running",
        providers_out={name: name in out for name in ctx.providers},
    )
