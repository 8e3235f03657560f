"""Forecasts and their track record."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import job_answer, render, table_responses
from app.api.dependencies import Ctx, MayWrite, Sym
from app.schemas.forecasts import Forecast, ForecastQuery, Forecasts, WatchlistForecastQuery
from app.schemas.jobs import Job
from app.schemas.track_record import PublishedForecasts, RecordQuery, RecordRowsQuery, TrackRecord
from app.services.forecasting.forecasts import forecast_ticker, forecast_watchlist
from app.services.forecasting.track_record import published_forecasts, track_record

router = APIRouter(tags=["Forecasts"])


@router.get(
    "/forecast",
    summary="Forecast price ranges for the watchlist",
    response_model=Forecasts,
    responses=table_responses(404, 409, 413),
)
async def forecast_all(
    ctx: Ctx, may_write: MayWrite, query: Annotated[WatchlistForecastQuery, Query()]
) -> Response:
    report, pending = await forecast_watchlist(ctx, query, may_train=may_write)
    return await render(report, query, cacheable=not pending)


@router.get(
    "/tickers/{sym}/forecast",
    summary="Forecast one ticker's price ranges",
    response_model=Forecast,
    responses={
        202: {"model": Job, "description": "The model asked for was still training after `wait`"},
        **table_responses(404, 409),
    },
)
async def forecast_one(
    ctx: Ctx, sym: Sym, may_write: MayWrite, query: Annotated[ForecastQuery, Query()]
) -> Response:
    answer, pending = await forecast_ticker(ctx, sym, query, may_train=may_write)
    if isinstance(answer, Job):
        return job_answer(answer)
    return await render(answer, query, cacheable=not pending)


@router.get(
    "/track-record",
    summary="Grade the forecasts published each night against what happened",
    response_model=TrackRecord,
    responses=table_responses(404, 413),
)
async def record(ctx: Ctx, query: Annotated[RecordQuery, Query()]) -> Response:
    return await render(await track_record(ctx, query), query)


@router.get(
    "/track-record/rows",
    summary="List the published forecasts with their outcomes, newest first",
    response_model=PublishedForecasts,
    responses=table_responses(404, 413),
)
async def record_rows(ctx: Ctx, query: Annotated[RecordRowsQuery, Query()]) -> Response:
    return await render(await published_forecasts(ctx, query), query)
