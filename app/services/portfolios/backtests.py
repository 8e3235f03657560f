"""A saved portfolio's backtest, stored beside those of tickers."""

from collections.abc import Sequence

from sqlalchemy import insert

from app.db.database import AnyRow
from app.db.tables import backtest_rows, backtests
from app.schemas.backtests import OF_A_PORTFOLIO, BacktestRequest, BacktestScores, BacktestStored
from app.services.context import Context, wall_clock
from app.services.forecasting.pool import load_pool, scope_of
from app.services.jobs.attempt import Attempt
from app.services.portfolios.loading import Saved, load_portfolio
from app.services.series import ticker_rows
from tickcone.evaluation.folds import Fit, Fold, fit_fold, folds_for
from tickcone.evaluation.summary import summarise
from tickcone.models.history import choose_pool
from tickcone.models.interface import FitOptions
from tickcone.models.table import MODELS
from tickcone.packing import pack
from tickcone.portfolio.backtest import (
    backtest_portfolio,
    breaches_of,
    refuse_unfit_model,
    tested_series,
)
from tickcone.portfolio.sizing import left_out
from tickcone.portfolio.valuation import Valuation


async def portfolio_and_folds(ctx: Context, request: BacktestRequest) -> tuple[Saved, list[Fold]]:
    assert request.portfolio
    refuse_unfit_model(request.model)
    saved = await load_portfolio(ctx, request.portfolio)
    return saved, folds_for(tested_series(saved.valuation), request.start, request.refit)


async def run_portfolio_backtest(
    ctx: Context, attempt: Attempt, request: BacktestRequest
) -> BacktestStored:
    saved, folds = await portfolio_and_folds(ctx, request)
    pool = await load_pool(ctx, choose_pool(await _teachers(ctx, saved.valuation), request.start))
    kind, options = MODELS[request.model], FitOptions(request.seed)

    async def fit_before(fold: Fold) -> Fit:
        fit = await ctx.compute.run(fit_fold, kind, pool.histories, fold, options)
        attempt.progress += 0.8 / len(folds)
        return fit

    fits = [fit async for fit in ctx.compute.each(fit_before, folds)]
    trial, rows = await ctx.compute.run(
        backtest_portfolio, saved.valuation, request.model, fits, pool.market, request.horizons
    )
    pooled, each = await ctx.compute.run(summarise, {saved.name: trial.walk()})
    skipped = list(map(vars, left_out(saved.holdings, saved.valuation)))
    scores = BacktestScores.model_validate(
        {"pooled": pooled, "scores": each, "skipped": skipped, "notes": trial.notes}
        | {"breaches": list(map(vars, breaches_of(trial)))}
    )
    tested = request.model_copy(update={"tickers": []}).model_dump(mode="json")
    row = {"created_at": wall_clock(), "request": tested, "report": scores.model_dump()}
    async with ctx.db.write() as tx:
        stored = BacktestStored(id=(await tx.execute(insert(backtests), row)).lastrowid)
        values = {"backtest_id": stored.id, "ticker": OF_A_PORTFOLIO, "arrays": pack(rows)}
        await tx.execute(insert(backtest_rows), values)
        await attempt.succeed(tx, stored)
    return stored


async def _teachers(ctx: Context, valuation: Valuation) -> Sequence[AnyRow]:
    """The tickers that the portfolio's live model learns from."""
    scope = min(scope_of(series.symbol) for series, _ in valuation.leading)  # "real" comes first.
    return [row for row in await ticker_rows(ctx) if scope_of(row.ticker) == scope]
