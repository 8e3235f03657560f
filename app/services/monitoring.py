"""Health, and the figures that an operator watches."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import func, select, update

from app.db.tables import jobs, nights, state
from app.providers.table import DEFAULT_PROVIDER
from app.schemas.common import WatchlistQuery
from app.schemas.monitoring import Health
from app.schemas.tickers import Ticker
from app.services.context import Context, wall_clock
from app.services.watchlist import watchlist
from tickcone import __version__

REPORT_IN_SECONDS = 5


@dataclass(frozen=True)
class Vitals:
    jobs: dict[tuple[str, str], int]  # by kind and state
    tickers: list[Ticker]
    today: date
    night_finished_at: datetime | None
    worker_running: bool


async def report_in(ctx: Context) -> None:
    await ctx.db.execute(update(state).values(worker_seen_at=wall_clock()))


async def health(ctx: Context) -> Health:
    await ctx.db.revision()  # It gives up on a frozen server within seconds.
    night = select(func.max(nights.c.night)).where(nights.c.finished_at.is_not(None))
    ((seen, last_night),) = await ctx.db.rows(
        select(state.c.worker_seen_at, night.scalar_subquery())
    )
    running = seen and wall_clock() - seen < timedelta(seconds=4 * REPORT_IN_SECONDS)
    return Health(
        version=__version__,
        database="sqlite" if ctx.db.url.get_backend_name() == "sqlite" else "mysql",
        worker="running" if running else "absent",
        worker_seen_at=seen,
        last_night=last_night,
        offline=ctx.settings.offline,
        provider=ctx.providers[DEFAULT_PROVIDER].title,
    )


async def vitals(ctx: Context) -> Vitals:
    worker = (await health(ctx)).worker
    counts = select(jobs.c.kind, jobs.c.state, func.count()).group_by(jobs.c.kind, jobs.c.state)
    ((finished_at,),) = await ctx.db.rows(select(func.max(nights.c.finished_at)))
    return Vitals(
        jobs={(kind, job_state): count for kind, job_state, count in await ctx.db.rows(counts)},
        tickers=(await watchlist(ctx, WatchlistQuery())).tickers,
        today=ctx.now().date(),
        night_finished_at=finished_at,
        worker_running=worker == "running",
    )
