"""Backtests."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from app.api.answers import CSV, job_responses, render, started, table_responses
from app.api.dependencies import Ctx, Id
from app.schemas.backtests import Backtest, BacktestRequest, BacktestRows, Backtests
from app.schemas.common import WatchlistQuery
from app.schemas.jobs import Job, NarrowedWaitQuery
from app.schemas.track_record import RecordQuery
from app.services.forecasting.backtest_reports import describe_backtest, list_backtests, rows_text
from app.services.forecasting.backtests import request_backtest

router = APIRouter(tags=["Backtests"])


@router.post(
    "/backtests",
    summary="Walk forward through the past, beside the baselines",
    response_model=Job,
    responses=job_responses(404, 413),
)
async def start_backtest(
    ctx: Ctx, query: Annotated[NarrowedWaitQuery, Query()], body: BacktestRequest
) -> Response:
    body.tickers = body.tickers or query.tickers
    return started(await request_backtest(ctx, body, query.wait), query.wait)


@router.get(
    "/backtests",
    summary="List backtests, newest first",
    response_model=Backtests,
    responses=table_responses(413),
)
async def backtests(ctx: Ctx, query: Annotated[WatchlistQuery, Query()]) -> Response:
    return await render(await list_backtests(ctx, query), query)


@router.get(
    "/backtests/{id}",
    summary="Show a backtest's scores, pooled and per ticker",
    response_model=Backtest,
    responses=table_responses(404, 413),
)
async def backtest(ctx: Ctx, id: Id, query: Annotated[WatchlistQuery, Query()]) -> Response:
    return await render(await describe_backtest(ctx, id, query), query)


@router.get(
    "/backtests/{id}/rows",
    summary="Export every forecast of a backtest with its outcome",
    response_model=BacktestRows,
    responses=table_responses(404, 413),
)
async def rows(ctx: Ctx, id: Id, query: Annotated[RecordQuery, Query()]) -> Response:
    text = rows_text(ctx, await describe_backtest(ctx, id, query), query)
    return StreamingResponse(text, media_type=CSV if query.format == "csv" else "application/json")
