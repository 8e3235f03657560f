"""The watchlist."""

import asyncio
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from pydantic import ValidationError

from app.api.answers import as_json, job_responses, render, started, table_responses
from app.api.dependencies import Ctx, Sym, file_body, uploaded_file
from app.api.guard import too_large
from app.api.problems import documented
from app.schemas.common import TableQuery, WatchlistQuery, describe_faults
from app.schemas.jobs import Job, WaitQuery
from app.schemas.simulation_requests import SimulationRequest
from app.schemas.tickers import RefreshQuery, SymbolList, Ticker, Watchlist
from app.services import watchlist
from app.services.prices.refresh import request_refresh
from app.services.simulations import create_simulation
from tickcone import limits
from tickcone.errors import BadInput

router = APIRouter(tags=["Tickers"])

_LIST_BODY = file_body("text/plain", "AAPL\nNASDAQ:MSFT  # a comment\nBTC-USD\n")
_LIST_BODY["requestBody"]["content"]["application/json"] = {
    "schema": SymbolList.model_json_schema()
}


@router.post(
    "/tickers/{sym}/refresh",
    summary="Download a ticker's prices, and start tracking it",
    response_model=Job,
    responses=job_responses(404, 413),
)
async def refresh(ctx: Ctx, sym: Sym, query: Annotated[RefreshQuery, Query()]) -> Response:
    return started(await request_refresh(ctx, sym, query), query.wait)


@router.get(
    "/tickers",
    summary="List the watchlist",
    response_model=Watchlist,
    responses=table_responses(404, 413),
)
async def list_tickers(ctx: Ctx, query: Annotated[WatchlistQuery, Query()]) -> Response:
    return await render(await watchlist.watchlist(ctx, query), query)


@router.post(
    "/tickers",
    summary="Add many tickers, from JSON or from a list in a text file",
    response_model=Job,
    responses=job_responses(413),
    openapi_extra=_LIST_BODY,
)
async def add_tickers(ctx: Ctx, request: Request, query: Annotated[WaitQuery, Query()]) -> Response:
    body = await uploaded_file(request)
    is_json = "json" in request.headers.get("content-type", "") or body[:100].lstrip()[:1] == b"{"
    listed = await asyncio.to_thread(_symbol_list, body) if is_json else body
    return started(await watchlist.add_tickers(ctx, listed, query.wait), query.wait)


def _symbol_list(body: bytes) -> SymbolList:
    if len(body) > limits.JSON_BYTES:
        raise too_large(limits.JSON_BYTES)
    try:
        return SymbolList.model_validate_json(body)
    except ValidationError as error:
        raise BadInput(f'{describe_faults(error.errors())} Send {{"symbols": ["AAPL"]}}.') from None


@router.get(
    "/tickers/{sym}",
    summary="Show one ticker",
    response_model=Ticker,
    responses=table_responses(404),
)
async def show_ticker(ctx: Ctx, sym: Sym, query: Annotated[TableQuery, Query()]) -> Response:
    return await render(await watchlist.one_ticker(ctx, sym), query)


@router.delete(
    "/tickers/{sym}",
    summary="Remove a ticker with its prices, models and track record",
    status_code=204,
    responses=documented(404, 413),
)
async def remove_ticker(ctx: Ctx, sym: Sym) -> None:
    await watchlist.remove_ticker(ctx, sym)


@router.post(
    "/simulations",
    summary="Make a ticker from the price equation",
    status_code=201,
    response_model=Ticker,
    responses=documented(409, 413),
)
async def simulate(ctx: Ctx, body: SimulationRequest) -> Response:
    return as_json(await create_simulation(ctx, body), 201, f"/tickers/{quote(body.symbol)}")
