"""Principal components."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import render, table_responses
from app.api.dependencies import Ctx, Sym
from app.schemas.pca import TickerPca, TickerPcaQuery, WatchlistPca, WatchlistPcaQuery
from app.services.pca import ticker_pca, watchlist_pca

router = APIRouter(tags=["Analysis"])


@router.get(
    "/tickers/{sym}/pca",
    summary="Find the principal components of a ticker's columns",
    response_model=TickerPca,
    responses=table_responses(404),
)
async def of_ticker(ctx: Ctx, sym: Sym, query: Annotated[TickerPcaQuery, Query()]) -> Response:
    return await render(await ticker_pca(ctx, sym, query), query)


@router.get(
    "/pca",
    summary="Show what moves the watchlist together, and where a portfolio's risk lies",
    response_model=WatchlistPca,
    responses=table_responses(404, 413),
)
async def of_watchlist(ctx: Ctx, query: Annotated[WatchlistPcaQuery, Query()]) -> Response:
    return await render(await watchlist_pca(ctx, query), query)
