"""Training jobs: fit on the first 75%, score on the rest, then fit on everything."""

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from app.db.database import AnyRow
from app.db.record_blocks import HORIZONS
from app.schemas.jobs import Job
from app.schemas.model_names import ON_DEMAND
from app.schemas.models import Trained, TrainingData, TrainRequest
from app.schemas.tickers import SkippedTicker
from app.services.context import Context
from app.services.forecasting import registry
from app.services.forecasting.pool import SCOPES, Pool, load_history, load_pool, scope_of
from app.services.forecasting.registry import Fitted, digest_of, validation_row
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
from app.services.large_results import MODEL, Row, drop_ownerless, write_ahead
from app.services.series import load_series, ticker_rows
from tickcone.errors import BadInput, NotFound
from tickcone.evaluation.evidence import assess_and_forecast, validation_cut
from tickcone.models.history import History, choose_pool
from tickcone.models.interface import FitOptions
from tickcone.models.market import NO_MARKET
from tickcone.models.table import FORMAT, MODELS

# The horizons whose forecast and evidence are worked out now, so that nobody waits for them.
_READY = range(1, max(HORIZONS) + 1)
_MOST_MOMENTS = 200_000  # of a market that is stored: 6 MB, well within one of MySQL's packets


class _Outcome(NamedTuple):
    model: Fitted
    details: dict[str, Any]
    validations: list[Row]


async def request_training(ctx: Context, request: TrainRequest) -> Job:
    if not (rows := await ticker_rows(ctx, request.tickers)):
        raise BadInput("There are no prices to train on. Refresh or import a ticker first.")
    symbols = [row.ticker for row in rows if MODELS[request.model].learns_from == "ticker"]
    ticker = symbols[0] if len(symbols) == 1 else None
    kind = request.model if request.model in ON_DEMAND else "train"
    body = request.model_dump() | {"tickers": symbols}
    return await submit(ctx, kind, body, ticker=ticker)


def served_together(model: str, rows: Sequence[AnyRow]) -> list[list[AnyRow]]:
    """The tickers in groups that share one fit of this model."""
    if MODELS[model].learns_from == "ticker":
        return [[row] for row in rows]
    by_scope = ([row for row in rows if scope_of(row.ticker) == scope] for scope in SCOPES)
    return list(filter(None, by_scope))


async def run_training(ctx: Context, attempt: Attempt) -> Trained:
    """An empty request comes from new bars, and trains only what they changed."""
    request, asked = TrainRequest(**attempt.request), bool(attempt.request)
    revision, wanted = await ctx.db.revision(), set(request.tickers)
    rows = [row for row in await ticker_rows(ctx) if not wanted or row.ticker in wanted]
    outcomes: list[_Outcome] = []
    skipped: list[SkippedTicker] = []
    for group in served_together(request.model, rows):
        current = await registry.newest(ctx, request.model, group[0].ticker)
        if (
            not asked
            and current
            and (current.data_digest, current.format) == (digest_of(group), FORMAT)
        ):
            continue
        try:
            share = len(group) / len(rows)
            outcomes.append(await _train(ctx, attempt, request, group, share, skipped))
        except (BadInput, NotFound) as error:
            skipped += [SkippedTicker(ticker=row.ticker, reason=str(error)) for row in group]
    return await _conclude(ctx, attempt, revision, outcomes, skipped, must_train=asked)


async def _train(
    ctx: Context,
    attempt: Attempt,
    request: TrainRequest,
    rows: Sequence[AnyRow],
    share: float,
    skipped: list[SkippedTicker],
) -> _Outcome:
    """One model for these tickers. `share` is how much of the job's progress that is."""
    kind, options = MODELS[request.model], FitOptions(request.seed, request.loss)
    ticker = rows[0].ticker if kind.learns_from == "ticker" else None
    if ticker:
        history = await load_history(ctx, await load_series(ctx, ticker), kind.name)
        pool = Pool([ticker], [history], NO_MARKET)
    elif not (pool := await load_pool(ctx, choose_pool(rows))).histories:
        raise BadInput("No ticker has enough history to train on. Add a longer one.")
    cut = validation_cut(pool.histories)
    fits = (ctx.compute.run(kind.fit, pool.histories, until, options) for until in (cut, None))
    validator, forecaster = await asyncio.gather(*fits, return_exceptions=True)
    if isinstance(validator, BaseException):  # It has fewer bars, so its need is the real one.
        raise validator
    if isinstance(forecaster, BaseException):
        raise forecaster
    attempt.progress += 0.6 * share

    async def validate(row: AnyRow) -> Row | SkippedTicker:
        try:
            series = await load_series(ctx, row.ticker, keep=False)
            history = await load_history(ctx, series, kind.name)
        except (BadInput, NotFound) as error:
            return SkippedTicker(ticker=row.ticker, reason=str(error))
        task = assess_and_forecast, validator, forecaster, history, pool.market, cut, _READY
        return validation_row(row.ticker, series.version, *await ctx.compute.run(*task))

    validations = []
    async for result in ctx.compute.each(validate, rows):
        attempt.progress += 0.4 * share / len(rows)
        if isinstance(result, SkippedTicker):
            skipped.append(result)
        else:
            validations.append(result)
    model = Fitted(
        kind=kind.name,
        scope=scope_of(rows[0].ticker),
        ticker=ticker,
        data_digest=digest_of(rows),
        validated_from=cut.astype(date),
        pool=pool.symbols,
        validator=validator,
        forecaster=forecaster,
        pool_digest=None if ticker else digest_of([r for r in rows if r.ticker in pool.symbols]),
        market=None if ticker or len(pool.market.moments) > _MOST_MOMENTS else pool.market,
    )
    return _Outcome(model, _details(pool.symbols, pool.histories, request.seed), validations)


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
    await drop_ownerless(ctx, attempt, MODEL)
    parts = []
    for model, details, scores in outcomes:
        row = registry.row_of(attempt.job_id, revision, model, details)
        parts.append((row, scores, await write_ahead(ctx, attempt, MODEL, row, scores)))
    async with ctx.db.write() as tx:
        saved = [await registry.save(tx, *part) for part in parts]
        ids = [model_id for model_id in saved if model_id]
        result = Trained(id=next(iter(ids), None), models=ids, skipped=skipped)
        await attempt.succeed(tx, result)
    return result
