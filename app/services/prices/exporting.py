"""The bars of many tickers, a few at a time."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from app.db.database import AnyRow
from app.schemas.prices import WatchlistPriceQuery, WatchlistPrices
from app.services.context import Context
from app.services.prices.reading import prices_of
from app.services.series import Series, each_series, ticker_rows
from tickcone.prices.bars import period_slice

_BARS_A_PAGE = 10_000
_BARS_A_TICKER = 100  # what a ticker costs besides its bars, so that no page takes long


async def watchlist_prices(
    ctx: Context, request: WatchlistPriceQuery
) -> AsyncIterator[WatchlistPrices]:
    return _pages(ctx, await ticker_rows(ctx, request.tickers), request)


async def _pages(
    ctx: Context, rows: Sequence[AnyRow], request: WatchlistPriceQuery
) -> AsyncIterator[WatchlistPrices]:
    def page(some: list[Series]) -> WatchlistPrices:
        return WatchlistPrices.model_construct(tickers=[prices_of(one, request) for one in some])

    waiting, bars = [], 0
    async for series in each_series(ctx, rows):
        waiting.append(series)
        asked = period_slice(series.bars.date, request.start, request.end)
        bars += len(series.bars.date[asked]) + _BARS_A_TICKER
        if bars >= _BARS_A_PAGE:
            yield await asyncio.to_thread(page, waiting)
            waiting, bars = [], 0
    yield await asyncio.to_thread(page, waiting)
