"""Running a backtest, with the very functions that make live forecasts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import insert, select

from app.db.database import AnyRow
from app.db.tables import backtest_rows, backtests, tickers
from app.schemas.backtests import BacktestRequest, BacktestScore, BacktestScores, BacktestStored
from app.schemas.jobs import Job
from app.schemas.tickers import SkippedTicker
from app.services.context import Context, wall_clock
from app.services.factor_data import outside_factors
from app.services.forecasting.pool import NO_MARKET, choose_pool, history_of, load_pool, scope_of
from app.services.jobs.attempt import Attempt
from app.services.jobs.queue import submit
from app.services.series import load_series, ticker_rows
from tickcone.errors import BadInput, NotFound
from tickcone.evaluation.backtest import MODEL, Fold, Score, Walk, folds, summarise, walk
from tickcone.models.baselines import BASELINES
from tickcone.models.classic.model import fit_classic
from tickcone.models.interface import Forecaster, History
from tickcone.models.lstm.model import fit_pooled
from tickcone.models.market import Market
from tickcone.packing import pack

Fits = list[tuple[Fold, Forecaster]]


class _Walked(NamedTuple):
    ticker: str
    walk: Walk
    rows: bytes


async def request_backtest(ctx: Context, request: BacktestRequest, wait: float = 0) -> Job:
    await _tested_rows(ctx, request)
    return await submit(ctx, "backtest", request.model_dump(mode="json"), wait=wait)


async def _tested_rows(ctx: Context, request: BacktestRequest) -> Sequence[AnyRow]:
    rows = await ticker_rows(ctx, request.tickers or [])
    real = [row for row in rows if scope_of(row.ticker) == "real"]
    if request.tickers and 0 < len(real) < len(rows):
        raise BadInput("Simulated and real tickers never share a model. Backtest them apart.")
    if not (rows := real or rows):
        raise BadInput("There are no prices to backtest. Refresh or import a ticker first.")
    first, last = min(row.first_date for row in rows), max(row.last_date for row in rows)
    if not first < request.start < last:
        raise BadInput(
            f"start must lie inside the history, {first} to {last}: the model trains on the bars "
            "before it and is tested on those after."
        )
    return rows


async def run_backtest(ctx: Context, attempt: Attempt) -> BacktestStored:
    request = BacktestRequest(**attempt.request)
    rows = await _tested_rows(ctx, request)
    last_day = np.datetime64(max(row.last_date for row in rows))
    periods = folds(np.datetime64(request.start), last_day, request.refit)
    fits: Fits = [(fold, BASELINES["ewma"]) for fold in periods]
    market, notes = NO_MARKET, []

    if request.model == "lstm":
        pool = await load_pool(ctx, choose_pool(rows, request.start))
        market = pool.market

        async def fit_fold(fold: Fold) -> Forecaster:
            try:
                return await ctx.compute.run(fit_pooled, pool.histories, fold.start, request.seed)
            finally:
                attempt.progress += 0.7 / len(periods)

        fits = await _fit_each(ctx, fit_fold, periods)
        if fits[0][0] != periods[0]:
            notes.append(f"Origins begin on {fits[0][0].start}: there was too little to train on.")
    share = (0.95 - attempt.progress) / len(rows)

    async def walk_ticker(row: AnyRow) -> _Walked | SkippedTicker:
        try:
            return await _walk(ctx, row.ticker, request, fits, market)
        except (BadInput, NotFound) as error:
            return SkippedTicker(ticker=row.ticker, reason=str(error))
        finally:
            attempt.progress += share

    results = [result async for result in ctx.compute.each(walk_ticker, rows)]
    skipped = [result for result in results if isinstance(result, SkippedTicker)]
    if not (walked := [result for result in results if isinstance(result, _Walked)]):
        raise BadInput(skipped[0].reason)
    return await _conclude(ctx, attempt, request, walked, skipped, notes)


async def _fit_each(
    ctx: Context, fit: Callable[[Fold], Awaitable[Forecaster]], periods: Sequence[Fold]
) -> Fits:
    """Leaves out the first folds where too little came before them."""

    async def try_fit(fold: Fold) -> tuple[Fold, Forecaster] | BadInput:
        try:
            return fold, await fit(fold)
        except BadInput as error:
            return error

    results = [result async for result in ctx.compute.each(try_fit, periods)]
    if not (fits := [result for result in results if not isinstance(result, BadInput)]):
        raise BadInput(f"Too little comes before start; choose a later one. {results[-1]}")
    return fits


async def _walk(
    ctx: Context, symbol: str, request: BacktestRequest, fits: Fits, market: Market
) -> _Walked:
    series = await load_series(ctx, symbol, keep=False)
    factors = await outside_factors(ctx, series) if request.model == "classic" else None
    history = await asyncio.to_thread(history_of, series, factors)
    if request.model == "classic":
        fits = await _fit_each(
            ctx,
            lambda fold: ctx.compute.run(fit_classic, history, fold.start, request.seed),
            [fold for fold, _ in fits],
        )
    result = await ctx.compute.run(walk, history, market, fits, request.horizons)
    if not len(result.origins):
        raise BadInput(f"{symbol} has no bar to forecast from after {request.start}.")
    # The quantiles now live in the packed rows; keeping both would double the memory.
    return _Walked(symbol, replace(result, quantiles=np.empty(0)), _pack_rows(history, result))


def _pack_rows(history: History, result: Walk) -> bytes:
    close = history.bars.close
    padded = np.concatenate([close, np.full(max(result.horizons), np.nan)])
    return pack(
        {
            "origins": result.days,
            "closes": close[result.origins],
            "quantiles": result.quantiles,
            "actual": padded[result.origins[:, None] + np.array(result.horizons)],
        }
    )


async def _conclude(
    ctx: Context,
    attempt: Attempt,
    request: BacktestRequest,
    walked: Sequence[_Walked],
    skipped: list[SkippedTicker],
    notes: list[str],
) -> BacktestStored:
    summary = await ctx.compute.run(summarise, [one.walk for one in walked])
    scores = BacktestScores(
        pooled=_scores(None, summary.pooled, request.model),
        scores=[
            score
            for one, own in zip(walked, summary.tickers, strict=True)
            for score in _scores(one.ticker, own, request.model)
        ],
        skipped=skipped,
        notes=notes,
    )
    tested = request.model_dump(mode="json") | {"tickers": [one.ticker for one in walked]}
    row = {"created_at": wall_clock(), "request": tested, "report": scores.model_dump()}
    async with ctx.db.write() as tx:
        stored = BacktestStored(id=(await tx.execute(insert(backtests), row)).lastrowid)
        tracked = set(await tx.scalars(select(tickers.c.ticker)))
        for one in (one for one in walked if one.ticker in tracked):
            values = {"backtest_id": stored.id, "ticker": one.ticker, "arrays": one.rows}
            await tx.execute(insert(backtest_rows), values)
        await attempt.succeed(tx, stored)
    return stored


def _scores(ticker: str | None, scores: Sequence[Score], model: str) -> list[BacktestScore]:
    return [
        BacktestScore(
            ticker=ticker,
            horizon=score.horizon,
            forecaster=model if score.forecaster == MODEL else score.forecaster,
            **vars(score.accuracy),
            **{f"vs_{rival}": result.ratio for rival, result in score.versus.items()},
            **{f"vs_{rival}_verdict": result.verdict for rival, result in score.versus.items()},
        )
        for score in scores
        if score.forecaster != model  # model=ewma would otherwise be listed twice.
    ]
