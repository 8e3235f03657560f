"""Prices in and out."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.api.answers import as_json, render, table_responses
from app.api.dependencies import Ctx, Sym, file_body, uploaded_file
from app.api.problems import documented
from app.schemas.common import PeriodQuery
from app.schemas.prices import (
    CorporateActions,
    Imported,
    ImportOptions,
    ImportReport,
    PriceQuery,
    Prices,
)
from app.services.prices import reading
from app.services.prices.imports import import_one, import_prices

router = APIRouter(tags=["Prices"])
Options = Annotated[ImportOptions, Query()]


@router.get(
    "/tickers/{sym}/prices",
    summary="Read daily bars",
    response_model=Prices,
    responses=table_responses(404),
)
async def prices(ctx: Ctx, sym: Sym, query: Annotated[PriceQuery, Query()]) -> Response:
    return await render(await reading.prices(ctx, sym, query), query)


@router.get(
    "/tickers/{sym}/actions",
    summary="Read splits and dividends",
    response_model=CorporateActions,
    responses=table_responses(404),
)
async def actions(ctx: Ctx, sym: Sym, query: Annotated[PeriodQuery, Query()]) -> Response:
    return await render(await reading.corporate_actions(ctx, sym, query), query)


@router.post(
    "/tickers/{sym}/prices",
    summary="Import one ticker's CSV, TXT or xlsx file",
    response_model=Imported,
    responses=documented(404, 409, 413),
    openapi_extra=file_body("text/csv", "Date,Close\n2024-01-02,101.5\n2024-01-03,102.25\n"),
)
async def upload_one(ctx: Ctx, sym: Sym, request: Request, options: Options) -> Response:
    async with ctx.import_slots:
        return as_json(await import_one(ctx, sym, await uploaded_file(request), options))


@router.post(
    "/prices",
    summary="Import a file of many tickers, long or wide",
    response_model=ImportReport,
    responses=documented(409, 413),
    openapi_extra=file_body(
        "text/csv", "Date,Ticker,Close\n2024-01-02,ONE,10\n2024-01-02,TWO,20\n"
    ),
)
async def upload_many(ctx: Ctx, request: Request, options: Options) -> Response:
    async with ctx.import_slots:
        return as_json(await import_prices(ctx, await uploaded_file(request), options))
