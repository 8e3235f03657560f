"""Running a backtest, with the very functions that make live forecasts."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from app.db.database import AnyRow
from app.schemas.backtests import BacktestRequest, BacktestScores, BacktestStored
from app.schemas.jobs import Job
from app.schemas.tickers import SkippedTicker
from app.services.context import Context, wall_clock
from app.services.forecasting.pool import load_history, load_pool, scope_of
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
from app.services.large_results import BACKTEST, drop_ownerless, write_ahead, write_rest
from app.services.portfolios.backtests import portfolio_and_folds, run_portfolio_backtest
from app.services.series import load_series, ticker_rows
from tickcone.errors import BadInput, NotFound
from tickcone.evaluation.backtest import Plan, Walk, late_start_note, pooled_models, walk_forward
from tickcone.evaluation.folds import Fit, Fold, fit_fold, folds_for
from tickcone.evaluation.summary import odds_record, summarise
from tickcone.models.history import choose_pool
from tickcone.models.interface import FitOptions
from tickcone.packing import pack


class _Walked(NamedTuple):
    ticker: str
    walk: Walk
    rows: bytes


async def request_backtest(ctx: Context, request: BacktestRequest) -> Job:
    # Refuse at once.
    if request.portfolio:
        await portfolio_and_folds(ctx, request)
    else:
        folds_for(await _tested_rows(ctx, request), request.start, request.refit)
    return await submit(ctx, "backtest", request.model_dump(mode="json"))


async def _tested_rows(ctx: Context, request: BacktestRequest) -> Sequence[AnyRow]:
    rows = await ticker_rows(ctx, request.tickers or [])
    real = [row for row in rows if scope_of(row.ticker) == "real"]
    if request.tickers and 0 < len(real) < len(rows):
        raise BadInput("Simulated and real tickers never share a model. Backtest them apart.")
    if not (rows := real or rows):
        raise BadInput("There are no prices to backtest. Refresh or import a ticker first.")
    return rows


async def run_backtest(ctx: Context, attempt: Attempt) -> BacktestStored:
    request = BacktestRequest(**attempt.request)
    if request.portfolio:
        return await run_portfolio_backtest(ctx, attempt, request)
    rows = await _tested_rows(ctx, request)
    plan = await _plan(ctx, attempt, request, rows)
    notes = plan.notes()
    share = (0.95 - attempt.progress) / len(rows)

    async def walk_ticker(row: AnyRow) -> _Walked | SkippedTicker:
        try:
            series = await load_series(ctx, row.ticker, keep=False)
            history = await load_history(ctx, series, request.model)
            walk, arrays = await ctx.compute.run(walk_forward, plan, row.ticker, history)
            if note := await asyncio.to_thread(late_start_note, plan, series, walk):
                notes.append(note)
            return _Walked(row.ticker, walk, pack(arrays))
        except (BadInput, NotFound) as error:
            return SkippedTicker(ticker=row.ticker, reason=str(error))
        finally:
            attempt.progress += share

    results = [result async for result in ctx.compute.each(walk_ticker, rows)]
    skipped = [result for result in results if isinstance(result, SkippedTicker)]
    if not (walked := [result for result in results if isinstance(result, _Walked)]):
        raise BadInput(skipped[0].reason)
    return await _conclude(ctx, attempt, request, walked, skipped, notes)


async def _plan(
    ctx: Context, attempt: Attempt, request: BacktestRequest, rows: Sequence[AnyRow]
) -> Plan:
    folds, options = folds_for(rows, request.start, request.refit), FitOptions(request.seed)
    pool = await load_pool(ctx, choose_pool(rows, request.start))
    models = pooled_models(request.model)

    async def fit_before(fold: Fold) -> list[Fit]:
        fits = [
            await ctx.compute.run(fit_fold, one, pool.histories, fold, options) for one in models
        ]
        attempt.progress += 0.5 / len(folds)
        return fits

    by_fold = [fits async for fits in ctx.compute.each(fit_before, folds)]
    shared = {model.name: [fits[at] for fits in by_fold] for at, model in enumerate(models)}
    return Plan(request.model, folds, request.horizons, options, pool.market, shared)


async def _conclude(
    ctx: Context,
    attempt: Attempt,
    request: BacktestRequest,
    walked: Sequence[_Walked],
    skipped: list[SkippedTicker],
    notes: list[str],
) -> BacktestStored:
    pooled, each = await ctx.compute.run(summarise, {one.ticker: one.walk for one in walked})
    odds = odds_record(one.walk for one in walked)
    scores = BacktestScores(
        pooled=pooled, scores=each, odds=odds, skipped=skipped, notes=sorted(notes)
    )
    tested = request.model_dump(mode="json") | {"tickers": [one.ticker for one in walked]}
    row = {"created_at": wall_clock(), "request": tested, "report": scores.model_dump()}
    rows = [{"ticker": one.ticker, "arrays": one.rows} for one in walked]
    await drop_ownerless(ctx, attempt, BACKTEST)
    reserved = await write_ahead(ctx, attempt, BACKTEST, row, rows)
    async with ctx.db.write() as tx:
        stored = BacktestStored(id=await write_rest(tx, BACKTEST, row, rows, reserved))
        await attempt.succeed(tx, stored)
    return stored
