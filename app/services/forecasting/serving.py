"""Finds the model for each ticker of a request, and waits for one that is still training."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select, update

from app.db.database import AnyRow
from app.db.tables import jobs
from app.schemas.forecasts import ForecastQuery
from app.schemas.jobs import UNFINISHED, Job
from app.schemas.models import Trained, TrainRequest
from app.services.context import Context, wall_clock
from app.services.forecasting import registry
from app.services.forecasting.pool import NO_MARKET, Scope, scope_of
from app.services.forecasting.registry import Fitted, Validation, digest_of
from app.services.forecasting.training import request_training
from app.services.jobs.queue import get_job, wait_for
from tickcone.models.market import Market


@dataclass(frozen=True)
class Served:
    """A model and what it reads; or else why there is none, and any job that will bring one."""

    model: Fitted | None = None
    market: Market = NO_MARKET
    market_version: str = ""
    # What training worked out already, by symbol and version.
    validations: dict[tuple[str, int], Validation] = field(default_factory=dict)
    reason: str | None = None
    pending: Job | None = None


async def models_for(
    ctx: Context, rows: Sequence[AnyRow], request: ForecastQuery, *, may_train: bool
) -> dict[str, Served]:
    """By symbol."""
    if request.model == "ewma":
        return dict.fromkeys((row.ticker for row in rows), Served())
    if request.model == "classic":
        return await _classics(ctx, rows, request.wait, may_train=may_train)
    deadline = time.monotonic() + request.wait
    served: dict[str, Served] = {}
    for scope in {scope_of(row.ticker) for row in rows}:
        symbols = [row.ticker for row in rows if scope_of(row.ticker) == scope]
        served |= dict.fromkeys(symbols, await _pooled(ctx, scope, symbols, deadline))
    return served


async def _pooled(ctx: Context, scope: Scope, symbols: list[str], deadline: float) -> Served:
    while True:
        # In this order, a job that ends between the two queries is not missed.
        latest = await ctx.db.rows(
            select(jobs.c.id, jobs.c.state)
            .filter_by(kind="train")
            .order_by(jobs.c.id.desc())
            .limit(10)
        )
        if model := await registry.newest(ctx, "lstm", scope):
            return await _with_evidence(ctx, model, symbols)
        if not (unfinished := [row.id for row in latest if row.state in UNFINISHED]):
            return _without_model(await get_job(ctx, latest[0].id) if latest else None, symbols[0])
        if not (job := await _hurry(ctx, unfinished[-1], deadline - time.monotonic())).ended:
            return _without_model(job, symbols[0])


async def finish_training(ctx: Context) -> None:
    """For commands: with no server, nothing else would ever bring the model up to date."""
    unfinished = select(jobs.c.id).where(jobs.c.kind == "train", jobs.c.state.in_(UNFINISHED))
    for (job_id,) in await ctx.db.rows(unfinished.order_by(jobs.c.id)):
        await _hurry(ctx, job_id, math.inf)


async def _hurry(ctx: Context, job_id: int, seconds: float) -> Job:
    if seconds > 0:
        waiting = update(jobs).filter_by(id=job_id, state="queued")
        await ctx.db.execute(waiting.values(due_at=wall_clock()))
    return await wait_for(ctx, job_id, seconds)


async def _classics(
    ctx: Context, rows: Sequence[AnyRow], wait: float, *, may_train: bool
) -> dict[str, Served]:
    async def newest(symbol: str) -> Fitted | None:
        return await registry.newest(ctx, "classic", scope_of(symbol), symbol)

    outdated = [
        row.ticker
        for row in rows
        if not (model := await newest(row.ticker)) or model.data_digest != digest_of([row])
    ]
    job = None
    if outdated and may_train:
        job = await _running_classic(ctx, outdated, wait) or await request_training(
            ctx, TrainRequest(model="classic", tickers=outdated), wait
        )
    return {
        row.ticker: await _with_evidence(ctx, model, [row.ticker], job)
        if (model := await newest(row.ticker))
        else _without_model(job, row.ticker)
        for row in rows
    }


async def _running_classic(ctx: Context, symbols: list[str], wait: float) -> Job | None:
    """A caller who asks again must join the training that its first call started."""
    running = select(jobs.c.id, jobs.c.request).filter_by(kind="classic", state="running")
    for job_id, request in await ctx.db.rows(running):
        if set(symbols) <= set(request["tickers"]):
            return await wait_for(ctx, job_id, wait)
    return None


async def _with_evidence(
    ctx: Context, model: Fitted, symbols: list[str], job: Job | None = None
) -> Served:
    market = await registry.market_for(ctx, model) if model.kind == "lstm" else (NO_MARKET, "")
    stored = await registry.stored_validations(ctx, model, symbols)
    validations = {(one.ticker, one.version): one for one in stored}
    return Served(model, *market, validations, pending=job if job and not job.ended else None)


def _without_model(job: Job | None, symbol: str) -> Served:
    if job and not job.ended:
        return Served(reason=f"The model is still training (job {job.id}). Ask again.", pending=job)
    skipped = Trained(**(job.result or {})).skipped if job else []
    if why := next((one.reason for one in skipped if one.ticker == symbol), job and job.error):
        return Served(reason=f"The model could not be trained. {why}")
    return Served(reason="No model is trained yet. POST /models trains one, with the full key.")
