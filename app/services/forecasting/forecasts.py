"""Forecasts from each ticker's newest bar."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from datetime import datetime

from app.schemas.common import Waiting
from app.schemas.forecasts import (
    Forecast,
    ForecastQuery,
    Forecasts,
    HorizonQuery,
    Point,
    WatchlistForecastQuery,
)
from app.schemas.jobs import Job
from app.schemas.model_names import AUTO
from app.schemas.odds import Odds, OddsQuery
from app.schemas.tickers import SkippedTicker
from app.services.callers import stop_if_caller_left
from app.services.context import Context
from app.services.factor_data import outside_factors
from app.services.forecasting.basis import basis_of
from app.services.forecasting.choice import ahead, choose
from app.services.forecasting.pool import load_history
from app.services.forecasting.serving import Served, each_served, models_for
from app.services.series import Series, load_series, ticker_rows, unknown_ticker
from app.services.watchlist import is_stale, this_hour
from tickcone import limits
from tickcone.arrays import Matrix
from tickcone.errors import BadInput
from tickcone.models.history import history_of
from tickcone.models.outlook import DEFAULT_DAYS, horizon_for, in_prices, level_name, odds_of
from tickcone.models.table import FALLBACK
from tickcone.models.usable import forecastable

_POINTS_A_PAGE = 1000
_POINTS_A_TICKER = 40  # what a ticker costs besides its points, so that no page takes long
_POINTS_KEPT = 20_000  # More would only push out of the cache what is worth keeping.


async def forecast_ticker(
    ctx: Context, symbol: str, request: ForecastQuery, waiting: Waiting
) -> tuple[Forecast | Job, Job | None]:
    """The forecast, or the job that it still waits for; and any training that will change it."""
    series, served = await _served(ctx, symbol, request, waiting)
    if job := _awaited(served, request):
        return job, job
    return await _forecast(ctx, series, served, request), served.pending


async def odds(
    ctx: Context, symbol: str, request: OddsQuery, waiting: Waiting
) -> tuple[Odds | Job, Job | None]:
    """As `forecast_ticker`, and from the same distribution."""
    series, served = await _served(ctx, symbol, request, waiting)
    if job := _awaited(served, request):
        return job, job
    history = await load_history(ctx, series, served.model.kind if served.model else FALLBACK.name)

    def compute() -> Odds:
        days = horizon_for(series, request.days, request.until)
        choice = choose(series, history, served, request.model, days)
        found = odds_of(series, choice.forecaster, history, served.market, request.price, days)
        basis = basis_of(series, served, choice, this_hour(ctx))
        return Odds(price=request.price, horizon=days, **found._asdict(), **basis)

    return await asyncio.to_thread(compute), served.pending


async def _served(
    ctx: Context, symbol: str, request: HorizonQuery, waiting: Waiting
) -> tuple[Series, Served]:
    series = await load_series(ctx, symbol)
    # Fail before any wait.
    await asyncio.to_thread(forecastable, series)
    horizon_for(series, request.days, request.until)
    served = await models_for(ctx, await ticker_rows(ctx, [symbol]), request.model, waiting)
    # Bars may have arrived during the wait.
    async for found in each_served(ctx, await ticker_rows(ctx, [symbol]), served):
        return found
    raise unknown_ticker(symbol)


def _awaited(served: Served, request: HorizonQuery) -> Job | None:
    return served.pending if not served.model and request.model != AUTO else None


async def forecast_watchlist(
    ctx: Context, request: WatchlistForecastQuery, waiting: Waiting
) -> tuple[AsyncIterator[Forecasts], Job | None]:
    served = await models_for(ctx, await ticker_rows(ctx, request.tickers), request.model, waiting)
    pending = next((one.pending for one in served.values() if one.pending), None)
    return _pages(ctx, served, request), pending


async def _pages(
    ctx: Context, served: Mapping[str, Served], request: WatchlistForecastQuery
) -> AsyncIterator[Forecasts]:
    # Bars may have arrived during the wait.
    rows = [row for row in await ticker_rows(ctx) if row.ticker in served]
    points = len(rows) * (request.days or (limits.FORECAST_DAYS if request.until else DEFAULT_DAYS))
    page, skipped = [], []
    async for series, serving in each_served(ctx, rows, served):
        stop_if_caller_left()
        try:
            page.append(await _forecast(ctx, series, serving, request, keep=points <= _POINTS_KEPT))
        except BadInput as error:
            skipped.append(SkippedTicker(ticker=series.symbol, reason=str(error)))
        if sum(len(one.points) + _POINTS_A_TICKER for one in page) >= _POINTS_A_PAGE:
            yield Forecasts(forecasts=page, skipped=[])
            page = []
    yield Forecasts(forecasts=page, skipped=skipped)


async def _forecast(
    ctx: Context, series: Series, served: Served, request: ForecastQuery, *, keep: bool = True
) -> Forecast:
    now = this_hour(ctx)
    if served.model and served.model.forecaster.reads_factors:
        # Factors have no version to remember the forecast by.
        factors = await outside_factors(ctx, series)
        return await asyncio.to_thread(_compute, series, factors, served, request, now)
    model = (served.model and served.model.id, served.market_version, served.reason)
    key = (
        "forecast",
        series.symbol,
        series.version,
        model,
        request.model_dump_json(exclude={"tickers"}),
    )
    forecast: Forecast | None = ctx.recall(key)
    if not forecast:
        forecast = await asyncio.to_thread(_compute, series, None, served, request, now)
        if keep:
            size = 3000 + (1700 + 150 * len(request.levels)) * len(forecast.points)
            ctx.remember(key, forecast, size)
    stale = is_stale(series.symbol, series.calendar_name, forecast.as_of, now)
    return forecast.model_copy(update={"stale": stale})


def _compute(
    series: Series, factors: Matrix | None, served: Served, request: ForecastQuery, now: datetime
) -> Forecast:
    history, days = history_of(series, factors), horizon_for(series, request.days, request.until)
    choice = choose(series, history, served, request.model, days)
    quantiles = ahead(series, history, served, choice.forecaster, days)
    table = in_prices(series, quantiles, choice.forecaster.name, request.levels)
    columns = {name: column.tolist() for name, column in table.items()}
    others = {str(level): columns.pop(level_name(level)) for level in dict.fromkeys(request.levels)}
    points = [
        Point(
            **{name: column[day] for name, column in columns.items()},
            quantiles={level: column[day] for level, column in others.items()},
        )
        for day in range(days)
    ]
    return Forecast(points=points, **basis_of(series, served, choice, now))
