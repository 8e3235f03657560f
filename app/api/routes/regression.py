"""Regression."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import render, table_responses
from app.api.dependencies import Ctx, Sym
from app.schemas.regression import RegressionQuery, RegressionReport
from app.services.regression import regression

router = APIRouter(tags=["Analysis"])


@router.get(
    "/tickers/{sym}/regression",
    summary="Regress the close on the date or other columns",
    response_model=RegressionReport,
    responses=table_responses(404),
)
async def regress(ctx: Ctx, sym: Sym, query: Annotated[RegressionQuery, Query()]) -> Response:
    return await render(await regression(ctx, sym, query), query)
