"""Filters and ranks the watchlist. Beyond the rows given, only the ranking column is worked out."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Any

from app.db.database import AnyRow
from app.schemas.common import Waiting
from app.schemas.jobs import Job
from app.schemas.model_names import AUTO
from app.schemas.overview import Outlook, Overview, OverviewQuery, OverviewRow, Past, Shown
from app.schemas.tickers import Ticker
from app.services.context import Context
from app.services.forecasting.serving import Served, models_for
from app.services.overview.figures import outlooks_of, pasts_of
from app.services.series import ticker_rows
from app.services.watchlist import listed

_ROWS_A_PAGE = 100
_SHOWN: dict[Shown, Callable[[Ticker], object]] = {
    "all": lambda _: True,
    "rose": lambda one: (one.change or 0) > 0,
    "fell": lambda one: (one.change or 0) < 0,
    "attention": lambda one: one.stale or one.last_error,
}
_WORST_FIRST = ("worse", "too_little_data", "baseline", "no_better", "better")
_SIGNS = {"falling": -1, "flat": 0, "rising": 1}
# What each column is ranked by, or None where it is empty.
_BY_TICKER: dict[str, Callable[[Ticker], Any]] = {
    "ticker": lambda one: one.ticker,
    "last_close": lambda one: one.last_close,
    "change": lambda one: one.change,
    "next_report": lambda one: one.next_report and one.next_report.date,
}
_BY_PAST: dict[str, Callable[[Past], Any]] = {
    "three_months": lambda one: one.three_months,
    "trend": lambda one: (
        one.trend and (_SIGNS[one.trend] * (1 + one.beyond_noise), one.steepness or 0)
    ),
}
_BY_OUTLOOK: dict[str, Callable[[Outlook], Any]] = {
    "range": lambda one: one.hi80 / one.lo80,
    "volatility": lambda one: one.volatility,
    "verdict": lambda one: _WORST_FIRST.index(one.verdict),
}


async def overview(
    ctx: Context, request: OverviewQuery, waiting: Waiting
) -> tuple[AsyncIterator[Overview], Job | None]:
    served = await models_for(ctx, await ticker_rows(ctx, request.tickers), AUTO, waiting)
    pending = next((one.pending for one in served.values() if one.pending), None)
    return _pages(ctx, served, request), pending


async def _pages(
    ctx: Context, served: Mapping[str, Served], request: OverviewQuery
) -> AsyncIterator[Overview]:
    # Bars may have arrived during the wait.
    rows = {row.ticker: row for row in await ticker_rows(ctx) if row.ticker in served}
    text = request.filter.strip().casefold()
    tickers = {
        one.ticker: one
        for one in await listed(ctx, list(rows.values()))
        if text in f"{one.ticker} {one.name or ''}".casefold() and _SHOWN[request.show](one)
    }
    column = request.sort.removeprefix("-")
    values = await _column(ctx, column, tickers, [rows[symbol] for symbol in tickers], served)
    filled = sorted(symbol for symbol in tickers if values.get(symbol) is not None)
    ranked = sorted(filled, key=values.__getitem__, reverse=column != request.sort)
    ranked += sorted(tickers.keys() - filled)
    wanted = [rows[symbol] for symbol in ranked[request.offset :][: request.limit]]
    for first in range(0, len(wanted) or 1, _ROWS_A_PAGE):
        page = wanted[first : first + _ROWS_A_PAGE]
        pasts, outlooks = await pasts_of(ctx, page), await outlooks_of(ctx, page, served)
        whole = [tickers[symbol] for symbol in pasts if symbol in outlooks]
        made = await asyncio.to_thread(_rows, whole, pasts, outlooks)
        yield Overview(rows=made, matching=len(tickers), total=len(rows))


async def _column(
    ctx: Context,
    name: str,
    tickers: Mapping[str, Ticker],
    rows: Sequence[AnyRow],
    served: Mapping[str, Served],
) -> dict[str, Any]:
    if name in _BY_TICKER:
        return {symbol: _BY_TICKER[name](one) for symbol, one in tickers.items()}
    if name in _BY_PAST:
        return {symbol: _BY_PAST[name](one) for symbol, one in (await pasts_of(ctx, rows)).items()}
    return {
        symbol: _BY_OUTLOOK[name](one)
        for symbol, one in (await outlooks_of(ctx, rows, served)).items()
        if isinstance(one, Outlook)
    }


def _rows(
    tickers: Sequence[Ticker], pasts: Mapping[str, Past], outlooks: Mapping[str, Outlook | str]
) -> list[OverviewRow]:
    return [
        OverviewRow(
            **vars(one),
            past=pasts[one.ticker],
            outlook=ahead if isinstance(ahead := outlooks[one.ticker], Outlook) else None,
            no_outlook=ahead if isinstance(ahead, str) else None,
        )
        for one in tickers
    ]
