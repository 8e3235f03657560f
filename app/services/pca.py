"""Principal components of one ticker's columns, and of the watchlist's returns."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from app.db.database import AnyRow
from app.schemas.pca import (
    Component,
    TickerPca,
    TickerPcaQuery,
    WatchlistPca,
    WatchlistPcaQuery,
)
from app.schemas.tickers import SkippedTicker
from app.services.callers import stop_if_caller_left
from app.services.context import Context
from app.services.series import Series, each_series, load_series, ticker_rows
from tickcone import limits
from tickcone.advice import Advice, Remedy
from tickcone.arrays import Days, Vector
from tickcone.errors import TooLarge
from tickcone.prices.symbols import is_simulated
from tickcone.stats.columns import complete_rows
from tickcone.stats.panel import Panel
from tickcone.stats.pca import Components, principal_components, too_many_components
from tickcone.stats.readings import reading_of
from tickcone.stats.weights import explain, fractions_of
from tickcone.stats.window import Frequency, Window, frequency_for

_MANY_TICKERS = 200  # Their matrices take so much memory that they are made one at a time.


async def ticker_pca(ctx: Context, symbol: str, request: TickerPcaQuery) -> TickerPca:
    return await asyncio.to_thread(_of_ticker, await load_series(ctx, symbol), request)


async def watchlist_pca(ctx: Context, request: WatchlistPcaQuery) -> WatchlistPca:
    rows = await ticker_rows(ctx, request.tickers)
    holdings = request.holdings()
    weights = fractions_of(holdings, {row.ticker: row.currency for row in rows}) if holdings else {}
    window = _window(rows, request)
    rows = [row for row in rows if row.ticker not in window.left_out]
    frequency = request.frequency
    if frequency == "auto":
        frequency = await asyncio.to_thread(frequency_for, [row.calendar for row in rows])
    async with ctx.turns.alone() if len(rows) > _MANY_TICKERS else nullcontext():
        panel = await _panel(ctx, rows, window, frequency)
        stop_if_caller_left()
        return await asyncio.to_thread(_of_watchlist, panel, frequency, weights, request)


async def _panel(
    ctx: Context, rows: Sequence[AnyRow], window: Window, frequency: Frequency
) -> Panel:
    """Apart, so that the lineup's masks of days are freed before the arithmetic."""
    lineup = window.lineup([row.bars for row in rows], frequency)
    async for series in each_series(ctx, rows):
        lineup.add(series.symbol, series.bars.date, series.bars.close)
    return await asyncio.to_thread(window.panel, lineup)


def _window(rows: Sequence[AnyRow], request: WatchlistPcaQuery) -> Window:
    simulated = {}
    if not request.tickers and not all(is_simulated(row.ticker) for row in rows):
        reason = Advice("simulated", "It is simulated.", Remedy("name it", {"tickers": None}))
        simulated = {row.ticker: reason for row in rows if is_simulated(row.ticker)}
    window = Window.over([r for r in rows if r.ticker not in simulated], request.start, request.end)
    return replace(window, left_out=simulated | window.left_out)


def _of_ticker(series: Series, request: TickerPcaQuery) -> TickerPca:
    names = request.columns
    dates, data = complete_rows(series, request.start, request.end, names)
    pca = principal_components(data, names, request.components or min(2, len(names)))
    return TickerPca(ticker=series.symbol, chosen_table=request.table, **_fields(pca, names, dates))


def _of_watchlist(
    panel: Panel, frequency: Frequency, portfolio: Mapping[str, float], request: WatchlistPcaQuery
) -> WatchlistPca:
    names = panel.names
    each = len(names) + len(panel.dates)
    if min(request.components or 0, len(names)) * each > limits.PCA_NUMBERS:
        cause = (
            f"An answer holds at most {limits.PCA_NUMBERS:,} loadings and scores, so it needs a "
            "shorter period or fewer components."
        )
        raise TooLarge(too_many_components(cause, limits.PCA_NUMBERS // each))
    pca, volatility, shares = explain(panel, request.components, portfolio)
    return WatchlistPca(
        frequency=frequency,
        excluded=[SkippedTicker(ticker=s, reason=why) for s, why in sorted(panel.left_out.items())],
        weights=dict(portfolio) or None,
        portfolio_volatility=volatility,
        chosen_table=request.table,
        **_fields(pca, names, panel.dates, shares),
    )


def _fields(
    pca: Components, names: Sequence[str], dates: Days, risk_shares: Vector | None = None
) -> dict[str, Any]:
    cumulative = pca.cumulative
    components = [
        Component(
            eigenvalue=pca.eigenvalues[i],
            explained=pca.explained[i],
            cumulative=cumulative[i],
            risk_share=None if risk_shares is None else risk_shares[i],
            reading=reading_of(loadings, names),
            loadings=dict(zip(names, loadings.tolist(), strict=True)),
            scores=pca.scores[:, i].tolist(),
        )
        for i, loadings in enumerate(pca.loadings.T)
    ]
    return {
        "variables": names,
        "observations": len(dates),
        "retained": cumulative[-1],
        "components": components,
        "dates": dates.tolist(),
    }
