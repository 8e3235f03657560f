"""Trends and the briefing."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import render, table_responses
from app.api.dependencies import Ctx, Sym
from app.schemas.briefing import Briefing
from app.schemas.common import PeriodQuery, WatchlistQuery
from app.schemas.trends import TrendReport
from app.services.briefing import briefing
from app.services.trends import trends

router = APIRouter(tags=["Analysis"])


@router.get(
    "/tickers/{sym}/trend",
    summary="Show which quarters rose or fell",
    response_model=TrendReport,
    responses=table_responses(404),
)
async def trend(ctx: Ctx, sym: Sym, query: Annotated[PeriodQuery, Query()]) -> Response:
    return await render(await trends(ctx, sym, query), query)


@router.get(
    "/briefing",
    summary="Tell what changed on the last trading day, most important first",
    response_model=Briefing,
    responses=table_responses(404, 413),
)
async def morning_briefing(ctx: Ctx, query: Annotated[WatchlistQuery, Query()]) -> Response:
    return await render(await briefing(ctx, query), query)
