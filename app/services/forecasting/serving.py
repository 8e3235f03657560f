"""Finds the model for each ticker of a request, and waits for one that is still training."""

import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from sqlalchemy import select, update

from app.db.database import AnyRow
from app.db.tables import jobs
from app.schemas.common import Waiting
from app.schemas.jobs import UNFINISHED, Job
from app.schemas.model_names import ON_DEMAND
from app.schemas.models import Trained, TrainRequest
from app.services.context import Context, wall_clock
from app.services.forecasting import registry
from app.services.forecasting.registry import Fitted, Validation, digest_of
from app.services.forecasting.training import request_training, served_together
from app.services.jobs.queue import get_job, wait_for
from app.services.series import Series, series_batches, ticker_rows
from tickcone.advice import Advice, Remedy, joined
from tickcone.models.market import NO_MARKET, Market
from tickcone.models.table import DEFAULT, FORMAT, MODELS, RULES

_CANCEL_HOLDS = timedelta(hours=1)


@dataclass(frozen=True)
class Served:
    """A model and what it reads; or else why there is none, and any job that will bring one."""

    model: Fitted | None = None
    market: Market = NO_MARKET
    market_version: str = ""
    # What training worked out already, by symbol and version. `each_served` fills it.
    validations: dict[tuple[str, int], Validation] = field(default_factory=dict)
    reason: str | None = None
    pending: Job | None = None


async def models_for(
    ctx: Context, rows: Sequence[AnyRow], model: str, waiting: Waiting
) -> dict[str, Served]:
    """What serves each ticker, by its symbol. It may wait for training."""
    if model in RULES:
        return dict.fromkeys((row.ticker for row in rows), Served())
    if model in ON_DEMAND:
        return await _on_demand(ctx, model, rows, waiting)
    if waiting.for_newest_model:
        await _finish_training(ctx)
    deadline = time.monotonic() + waiting.seconds
    served: dict[str, Served] = {}
    for group in served_together(DEFAULT.name, rows):
        symbols = [row.ticker for row in group]
        served |= dict.fromkeys(symbols, await _default(ctx, symbols[0], deadline))
    return served


async def each_served(
    ctx: Context, rows: Sequence[AnyRow], served: Mapping[str, Served], *, keep: bool = True
) -> AsyncIterator[tuple[Series, Served]]:
    """`each_series`, with what training stored about each, which is too much to load at once."""
    async for batch in series_batches(ctx, rows, keep=keep):
        by_model = defaultdict(list)
        for series in batch:
            # What an older format stored came from an older recipe.
            if (model := served[series.symbol].model) and model.format == FORMAT:
                by_model[model.id].append(series.symbol)
        validations = {
            (one.ticker, one.version): one
            for model_id, symbols in by_model.items()
            for one in await registry.stored_validations(ctx, model_id, symbols)
        }
        for series in batch:
            yield series, replace(served[series.symbol], validations=validations)


async def _default(ctx: Context, symbol: str, deadline: float) -> Served:
    # Without a look at the jobs, the answer stays cached while others come and go.
    if model := await registry.newest(ctx, DEFAULT.name, symbol):
        return await _with_market(ctx, model)
    while True:
        # In this order, a job that ends between the two queries is not missed.
        latest = await ctx.db.rows(
            select(jobs.c.id, jobs.c.state)
            .filter_by(kind="train")
            .order_by(jobs.c.id.desc())
            .limit(10)
        )
        if model := await registry.newest(ctx, DEFAULT.name, symbol):
            return await _with_market(ctx, model)
        if not (unfinished := [row.id for row in latest if row.state in UNFINISHED]):
            return _without_model(
                DEFAULT.name, await get_job(ctx, latest[0].id) if latest else None, symbol
            )
        if not (
            job := await _start_now_and_wait(ctx, unfinished[-1], deadline - time.monotonic())
        ).ended:
            return _without_model(DEFAULT.name, job, symbol)


async def _finish_training(ctx: Context) -> None:
    unfinished = select(jobs.c.id).where(jobs.c.kind == "train", jobs.c.state.in_(UNFINISHED))
    for (job_id,) in await ctx.db.rows(unfinished.order_by(jobs.c.id)):
        await _start_now_and_wait(ctx, job_id, math.inf)


async def _start_now_and_wait(ctx: Context, job_id: int, seconds: float) -> Job:
    if seconds > 0:
        waiting = update(jobs).filter_by(id=job_id, state="queued")
        await ctx.db.execute(waiting.values(due_at=wall_clock()))
    return await wait_for(ctx, job_id, seconds)


async def _on_demand(
    ctx: Context, kind: str, rows: Sequence[AnyRow], waiting: Waiting
) -> dict[str, Served]:
    """Trains the models whose bars have changed. Until that ends, the previous ones serve."""
    is_pooled, asked = MODELS[kind].learns_from == "pool", {row.ticker for row in rows}
    groups = [
        (symbols, digest_of(group))
        for group in served_together(kind, await ticker_rows(ctx) if is_pooled else rows)
        if (symbols := [row.ticker for row in group if row.ticker in asked])
    ]
    outdated = [
        symbols[0]
        for symbols, digest in groups
        if not (model := await registry.newest(ctx, kind, symbols[0]))
        or model.data_digest != digest
    ]
    job = None
    if outdated and waiting.may_train:
        request = TrainRequest(model=kind, tickers=[] if is_pooled else outdated)
        job = await _earlier_training(ctx, request, waiting) or await request_training(ctx, request)
        job = await wait_for(ctx, job.id, waiting.seconds)
    served: dict[str, Served] = {}
    for symbols, _ in groups:
        model = await registry.newest(ctx, kind, symbols[0])
        found = (
            await _with_market(ctx, model, job)
            if model
            else _without_model(kind, job, symbols[0], may_train=waiting.may_train)
        )
        served |= dict.fromkeys(symbols, found)
    return served


async def _earlier_training(ctx: Context, wanted: TrainRequest, waiting: Waiting) -> Job | None:
    """A caller who asks again joins the training that its first call started.

    If that was cancelled, it stays so, or anything that polls would undo the cancelling at once.
    Only a command, which is run on purpose, starts it anew.
    """
    lately = jobs.c.state.in_(UNFINISHED) | (jobs.c.ended_at > wall_clock() - _CANCEL_HOLDS)
    query = select(*jobs.c["id", "state", "request"]).where(jobs.c.kind == wanted.model, lately)
    for job_id, state, request in await ctx.db.rows(query.order_by(jobs.c.id.desc())):
        if set(wanted.tickers) <= set(request["tickers"]):
            stands = state in UNFINISHED or (state == "cancelled" and not waiting.for_newest_model)
            return await get_job(ctx, job_id) if stands else None
    return None


async def _with_market(ctx: Context, model: Fitted, job: Job | None = None) -> Served:
    market = await registry.market_for(ctx, model)
    return Served(model, *market, pending=job if job and not job.ended else None)


def _without_model(kind: str, job: Job | None, symbol: str, *, may_train: bool = True) -> Served:
    if job and not job.ended:
        cause = f"The model is still training (job {job.id}), and takes over when it is done."
        return Served(reason=Advice("still_training", cause, Remedy("get its answer")), pending=job)
    skipped = Trained(**(job.result or {})).skipped if job else []
    if why := next((one.reason for one in skipped if one.ticker == symbol), job and job.error):
        return Served(reason=joined("The model could not be trained.", why, code="training_failed"))
    cancelled = job and job.state == "cancelled"
    cause = "The model's training was cancelled." if cancelled else "No model is trained yet."
    cause += "" if may_train else " Training takes the full key."
    code = "training_cancelled" if cancelled else "no_model"
    own = [symbol] if MODELS[kind].learns_from == "ticker" else []
    training = Remedy("train it", {"model": kind, "tickers": own}, "POST /models")
    return Served(reason=Advice(code, cause, training))
