"""One worker's try at one job. Each write checks that the job is still this attempt's."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Update, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import jobs
from app.schemas.jobs import UNFINISHED, JobKind
from app.services.context import Context, wall_clock
from tickcone.advice import Advice

MAX_ATTEMPTS = 5


class Superseded(Exception):
    """The job was cancelled, or another worker took it over."""


@dataclass
class Attempt:
    job_id: int
    kind: JobKind
    ticker: str | None
    request: dict[str, Any]
    number: int
    # The handler sets these two, and the worker saves them with each heartbeat.
    progress: float = 0
    result_so_far: BaseModel | None = None
    concluded: bool = False
    _saved_at: float = 0

    async def confirm(self, tx: AsyncConnection) -> None:
        """Rolls `tx` back unless the job is still ours."""
        if not (await tx.execute(self._update(state="running"))).rowcount:
            raise Superseded

    async def succeed(self, tx: AsyncConnection, result: BaseModel) -> None:
        """Ends the job in the transaction that stores its outcome, so there is exactly one."""
        await self.confirm(tx)
        self.concluded = True
        await tx.execute(self._ending("succeeded", progress=1, result=_as_json(result)))

    async def fail(self, ctx: Context, error: str) -> None:
        result = _as_json(self.result_so_far)
        await ctx.db.execute(self._ending("failed", error=error, result=result))

    async def renew(self, ctx: Context) -> bool:
        renewal = self._update(due_at=_lease_end(ctx), progress=min(self.progress, 1))
        # The result of a long list is large, so it is saved a hundred times at most.
        if self.result_so_far and self.progress >= self._saved_at + 0.01:
            renewal = renewal.values(result=_as_json(self.result_so_far))
            self._saved_at = self.progress
        return bool(await ctx.db.execute(renewal))

    async def hand_back(self, ctx: Context, *, counts: bool) -> None:
        attempts = self.number if counts else self.number - 1
        await ctx.db.execute(self._update(state="queued", due_at=wall_clock(), attempts=attempts))

    def _ending(self, state: str, **values: Any) -> Update:
        return self._update(state=state, ended_at=wall_clock(), **values)

    def _update(self, **values: Any) -> Update:
        ours = update(jobs).filter_by(id=self.job_id, attempts=self.number, state="running")
        return ours.values(**values)


async def claim(
    ctx: Context, *, kinds: Collection[str], only: Collection[int] | None, besides: Collection[int]
) -> Attempt | None:
    """The oldest job that is due, or whose worker has died."""
    due = jobs.c.state.in_(UNFINISHED) & (jobs.c.due_at <= wall_clock())
    query = select(jobs.c.id, jobs.c.attempts).where(
        due, jobs.c.kind.in_(kinds), jobs.c.id.not_in(besides)
    )
    if only is not None:
        query = query.where(jobs.c.id.in_(only))
    for job_id, attempts in await ctx.db.rows(query.order_by(jobs.c.id).limit(8)):
        # SQLite has no SKIP LOCKED; the row count tells who won.
        take = update(jobs).where(due).filter_by(id=job_id, attempts=attempts)
        if attempts >= MAX_ATTEMPTS:
            error = Advice(
                "worker_died",
                f"The process running this job died {attempts} times, perhaps for lack of memory. "
                "Check the worker's log, or try fewer tickers.",
            )
            await ctx.db.execute(take.values(state="failed", error=error, ended_at=wall_clock()))
        elif await ctx.db.execute(
            take.values(state="running", attempts=attempts + 1, due_at=_lease_end(ctx))
        ):
            (job,) = await ctx.db.rows(select(jobs).filter_by(id=job_id))
            return Attempt(job_id, job.kind, job.ticker, job.request, attempts + 1)
    return None


def _lease_end(ctx: Context) -> datetime:
    return wall_clock() + timedelta(seconds=ctx.settings.job_lease)


def _as_json(result: BaseModel | None) -> dict[str, Any] | None:
    return result.model_dump(mode="json") if result else None
