"""The price equation's factors."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import job_responses, render, started, table_responses
from app.api.dependencies import Ctx, Sym
from app.schemas.factors import FactorQuery, FactorRefreshQuery, FactorReport
from app.schemas.jobs import Job
from app.services.factor_data.refresh import request_factors
from app.services.factors import factors

router = APIRouter(tags=["Analysis"])


@router.get(
    "/tickers/{sym}/factors",
    summary="Split each quarter's move into macro, micro, technical and noise",
    response_model=FactorReport,
    responses=table_responses(404),
)
async def fit_factors(ctx: Ctx, sym: Sym, query: Annotated[FactorQuery, Query()]) -> Response:
    return await render(await factors(ctx, sym, query), query)


@router.post(
    "/factors/refresh",
    summary="Fetch the economy's and companies' figures from FRED and SEC now",
    response_model=Job,
    responses=job_responses(404, 413),
)
async def refresh_figures(ctx: Ctx, query: Annotated[FactorRefreshQuery, Query()]) -> Response:
    return started(await request_factors(ctx, query), query.wait)
