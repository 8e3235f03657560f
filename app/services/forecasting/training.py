"""Training jobs: fit on the first 75%, score on the rest, then fit on everything."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from app.db.database import AnyRow
from app.schemas.jobs import Job
from app.schemas.models import Trained, TrainingData, TrainRequest
from app.schemas.tickers import SkippedTicker
from app.services.context import Context
from app.services.factor_data import outside_factors
from app.services.forecasting import registry
from app.services.forecasting.pool import (
    NO_MARKET,
    SCOPES,
    Scope,
    choose_pool,
    history_of,
    load_pool,
    scope_of,
)
from app.services.forecasting.registry import Fitted, Network, Validation, digest_of
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
from app.services.series import load_series, ticker_rows
from tickcone.errors import BadInput, NotFound
from tickcone.evaluation.evidence import assess, assess_and_forecast, validation_cut
from tickcone.models.classic.model import fit_classic
from tickcone.models.interface import History
from tickcone.models.lstm.model import fit_pooled

HORIZONS = (1, 5, 10, 20)


class _Outcome(NamedTuple):
    model: Fitted
    details: dict[str, Any]
    validations: list[Validation]


async def request_training(ctx: Context, request: TrainRequest, wait: float = 0) -> Job:
    if not (rows := await ticker_rows(ctx, request.tickers)):
        raise BadInput("There are no prices to train on. Refresh or import a ticker first.")
    if request.model == "lstm":
        return await submit(ctx, "train", request.model_dump(), wait=wait)
    symbols = [row.ticker for row in rows]
    ticker = symbols[0] if len(symbols) == 1 else None
    body = request.model_dump() | {"tickers": symbols}
    return await submit(ctx, "classic", body, ticker=ticker, wait=wait)


async def run_training(ctx: Context, attempt: Attempt) -> Trained:
    """An empty request comes from new bars, and trains only what they changed."""
    seed, asked = TrainRequest(**attempt.request).seed, bool(attempt.request)
    revision = await ctx.db.revision()
    everything = await ticker_rows(ctx)
    outcomes: list[_Outcome] = []
    skipped: list[SkippedTicker] = []
    for scope in SCOPES:
        rows = [row for row in everything if scope_of(row.ticker) == scope]
        current = await registry.newest(ctx, "lstm", scope)
        if not rows or (not asked and current and current.data_digest == digest_of(rows)):
            continue
        share = len(rows) / len(everything)
        try:
            outcomes.append(await _train_pooled(ctx, attempt, scope, rows, seed, share, skipped))
        except BadInput as error:
            skipped += [SkippedTicker(ticker=row.ticker, reason=str(error)) for row in rows]
    return await _conclude(ctx, attempt, revision, outcomes, skipped, must_train=asked)


async def run_classic_training(ctx: Context, attempt: Attempt) -> Trained:
    request = TrainRequest(**attempt.request)
    revision, wanted = await ctx.db.revision(), set(request.tickers)
    rows = [row for row in await ticker_rows(ctx) if row.ticker in wanted]
    outcomes, skipped = [], []
    for row in rows:
        try:
            outcomes.append(await _train_classic(ctx, row, request))
        except (BadInput, NotFound) as error:
            skipped.append(SkippedTicker(ticker=row.ticker, reason=str(error)))
        attempt.progress += 1 / len(rows)
    return await _conclude(ctx, attempt, revision, outcomes, skipped, must_train=True)


async def _train_pooled(
    ctx: Context,
    attempt: Attempt,
    scope: Scope,
    rows: Sequence[AnyRow],
    seed: int,
    share: float,
    skipped: list[SkippedTicker],
) -> _Outcome:
    pool = await load_pool(ctx, choose_pool(rows, max(row.last_date for row in rows)))
    if not pool.histories:
        raise BadInput("No ticker has enough history to train on. Add a longer one.")
    cut = validation_cut(pool.histories)
    validator, forecaster = await _fit_twice(
        lambda until: ctx.compute.run(fit_pooled, pool.histories, until, seed), cut
    )
    attempt.progress += 0.6 * share

    async def validate(row: AnyRow) -> Validation | SkippedTicker:
        try:
            series = await load_series(ctx, row.ticker, keep=False)
            history = await asyncio.to_thread(history_of, series)
        except (BadInput, NotFound) as error:
            return SkippedTicker(ticker=row.ticker, reason=str(error))
        task = assess_and_forecast, validator, forecaster, history, pool.market, cut, HORIZONS
        return Validation(row.ticker, series.version, *await ctx.compute.run(*task))

    validations = []
    async for result in ctx.compute.each(validate, rows):
        attempt.progress += 0.4 * share / len(rows)
        if isinstance(result, Validation):
            validations.append(result)
        else:
            skipped.append(result)
    digest = digest_of(rows)
    pool_digest = digest_of([row for row in rows if row.ticker in pool.symbols])
    model = Fitted(
        "lstm",
        scope,
        None,
        digest,
        cut.astype(date),
        pool.symbols,
        validator,
        forecaster,
        pool_digest,
    )
    return _Outcome(model, _details(pool.symbols, pool.histories, seed), validations)


async def _train_classic(ctx: Context, row: AnyRow, request: TrainRequest) -> _Outcome:
    symbol, series = row.ticker, await load_series(ctx, row.ticker)
    history = await asyncio.to_thread(history_of, series, await outside_factors(ctx, series))
    cut = validation_cut([history])
    networks = await _fit_twice(
        lambda until: ctx.compute.run(fit_classic, history, until, request.seed, request.loss), cut
    )
    scores = await ctx.compute.run(assess, networks[0], history, NO_MARKET, cut, HORIZONS)
    digest = digest_of([row])
    model = Fitted(
        "classic", scope_of(symbol), symbol, digest, cut.astype(date), [symbol], *networks
    )
    validation = Validation(symbol, series.version, scores, ahead=[])
    return _Outcome(model, _details([symbol], [history], request.seed), [validation])


async def _fit_twice(
    fit: Callable[[np.datetime64 | None], Awaitable[Network]], cut: np.datetime64
) -> tuple[Network, Network]:
    return await asyncio.gather(fit(cut), fit(None))


def _details(symbols: Sequence[str], histories: Sequence[History], seed: int) -> dict[str, Any]:
    spans = [(len(one.bars), *one.bars.date[[0, -1]].tolist()) for one in histories]
    data = [
        TrainingData(ticker=symbol, bars=bars, first_date=first, last_date=last).model_dump()
        for symbol, (bars, first, last) in zip(symbols, spans, strict=True)
    ]
    return {"seed": seed, "trained_on": data}


async def _conclude(
    ctx: Context,
    attempt: Attempt,
    revision: int,
    outcomes: Sequence[_Outcome],
    skipped: list[SkippedTicker],
    *,
    must_train: bool,
) -> Trained:
    result = attempt.result_so_far = Trained(skipped=skipped)
    if must_train and skipped and not outcomes:
        raise BadInput(skipped[0].reason)
    async with ctx.db.write(changes_answers=bool(outcomes)) as tx:
        saved = [
            await registry.save(tx, attempt.job_id, revision, *outcome) for outcome in outcomes
        ]
        ids = [model_id for model_id in saved if model_id]
        result = Trained(id=next(iter(ids), None), models=ids, skipped=skipped)
        await attempt.succeed(tx, result)
    return result
