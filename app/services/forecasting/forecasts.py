"""Forecasts from each ticker's newest bar."""

import asyncio
from datetime import datetime

from app.schemas.common import Waiting
from app.schemas.forecasts import (
    Evidence,
    Forecast,
    ForecastQuery,
    Forecasts,
    Point,
    WatchlistForecastQuery,
)
from app.schemas.jobs import Job
from app.schemas.model_names import AUTO
from app.schemas.tickers import SkippedTicker
from app.services.context import Context
from app.services.factor_data import outside_factors
from app.services.forecasting.choice import ahead, choose, summary_of
from app.services.forecasting.serving import Served, models_for
from app.services.series import Series, each_series, load_series, ticker_rows
from app.services.watchlist import is_stale, this_hour
from tickcone.arrays import Matrix
from tickcone.errors import BadInput
from tickcone.models.history import history_of
from tickcone.models.interface import BANDS
from tickcone.models.outlook import in_prices
from tickcone.models.table import RULES


async def forecast_ticker(
    ctx: Context, symbol: str, request: ForecastQuery, waiting: Waiting
) -> tuple[Forecast | Job, Job | None]:
    """The forecast, or the job that it still waits for; and any training that will change it."""
    await asyncio.to_thread(history_of, await load_series(ctx, symbol))  # Fail before any wait.
    rows = await ticker_rows(ctx, [symbol])
    served = (await models_for(ctx, rows, request.model, waiting))[symbol]
    if served.pending and not served.model and request.model != AUTO:
        return served.pending, served.pending
    return await _forecast(ctx, await load_series(ctx, symbol), served, request), served.pending


async def forecast_watchlist(
    ctx: Context, request: WatchlistForecastQuery, waiting: Waiting
) -> tuple[Forecasts, Job | None]:
    rows = await ticker_rows(ctx, request.tickers)
    served = await models_for(ctx, rows, request.model, waiting)
    report = Forecasts(forecasts=[], skipped=[])
    # Bars may have arrived during the wait.
    rows = [row for row in await ticker_rows(ctx) if row.ticker in served]
    async for series in each_series(ctx, rows):
        try:
            report.forecasts.append(await _forecast(ctx, series, served[series.symbol], request))
        except BadInput as error:
            report.skipped.append(SkippedTicker(ticker=series.symbol, reason=str(error)))
    return report, next((one.pending for one in served.values() if one.pending), None)


async def _forecast(
    ctx: Context, series: Series, served: Served, request: ForecastQuery
) -> Forecast:
    now = this_hour(ctx)
    if (
        served.model and served.model.forecaster.reads_factors
    ):  # They have no version to remember it by.
        factors = await outside_factors(ctx, series)
        return await asyncio.to_thread(_compute, series, factors, served, request, now)
    model = (served.model and served.model.id, served.market_version, served.reason)
    key = ("forecast", series.symbol, series.version, model, request.model, request.days)
    forecast: Forecast | None = ctx.recall(key)
    if not forecast:
        forecast = await asyncio.to_thread(_compute, series, None, served, request, now)
        ctx.remember(key, forecast, 3000 + 1500 * request.days)
    stale = is_stale(series.symbol, series.calendar_name, forecast.as_of, now)
    return forecast.model_copy(update={"stale": stale})


def _compute(
    series: Series, factors: Matrix | None, served: Served, request: ForecastQuery, now: datetime
) -> Forecast:
    history = history_of(series, factors)
    choice = choose(series, history, served, request.model, request.days)
    horizons = range(1, request.days + 1)
    log_returns = ahead(series, history, served, choice.forecaster, request.days)
    as_of, last_close = series.bars.date[-1].item(), series.bars.close[-1].item()
    dates, prices = in_prices(series, log_returns, choice.forecaster.name)
    return Forecast(
        ticker=series.symbol,
        as_of=as_of,
        last_close=last_close,
        currency=series.currency,
        stale=is_stale(series.symbol, series.calendar_name, as_of, now),
        model=choice.forecaster.name,
        model_id=served.model.id if served.model and choice.forecaster.name not in RULES else None,
        note=choice.note,
        points=[
            Point(date=day, horizon=horizon, **dict(zip(BANDS, bands, strict=True)))
            for day, horizon, bands in zip(dates.tolist(), horizons, prices.tolist(), strict=True)
        ],
        evidence=Evidence(**vars(choice.assessment), summary=summary_of(choice)),
    )
