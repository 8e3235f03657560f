"""Principal components of one ticker's columns, and of the watchlist's returns."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.schemas.pca import (
    Component,
    TickerPca,
    TickerPcaQuery,
    WatchlistPca,
    WatchlistPcaQuery,
)
from app.schemas.tickers import SkippedTicker
from app.services.context import Context
from app.services.series import Series, each_series, load_series, ticker_rows
from tickcone.arrays import Days, Vector
from tickcone.errors import BadInput
from tickcone.prices.symbols import is_simulated
from tickcone.stats.columns import complete_rows
from tickcone.stats.panel import Panel
from tickcone.stats.pca import Components, portfolio_risk, principal_components
from tickcone.stats.readings import reading_of
from tickcone.stats.window import Frequency, Window, frequency_for


async def ticker_pca(ctx: Context, symbol: str, request: TickerPcaQuery) -> TickerPca:
    return await asyncio.to_thread(_of_ticker, await load_series(ctx, symbol), request)


async def watchlist_pca(ctx: Context, request: WatchlistPcaQuery) -> WatchlistPca:
    portfolio = request.portfolio()
    panel, frequency = await _returns(ctx, request)
    return await asyncio.to_thread(_of_watchlist, panel, frequency, portfolio, request)


async def _returns(ctx: Context, request: WatchlistPcaQuery) -> tuple[Panel, Frequency]:
    rows = await ticker_rows(ctx, request.tickers)
    simulated = {}
    if not request.tickers and not all(is_simulated(row.ticker) for row in rows):
        reason = "It is simulated. Name it in tickers= to include it."
        simulated = {row.ticker: reason for row in rows if is_simulated(row.ticker)}
    window = Window.over([r for r in rows if r.ticker not in simulated], request.start, request.end)
    window = replace(window, left_out=simulated | window.left_out)
    rows = [row for row in rows if row.ticker not in window.left_out]
    frequency = request.frequency
    if frequency == "auto":
        frequency = await asyncio.to_thread(frequency_for, [row.calendar for row in rows])
    closes = {series.symbol: window.closes(series) async for series in each_series(ctx, rows)}
    return await asyncio.to_thread(window.panel, closes, frequency), frequency


def _of_ticker(series: Series, request: TickerPcaQuery) -> TickerPca:
    names = request.columns
    dates, data = complete_rows(series, request.start, request.end, names)
    pca = principal_components(data, names, request.components or min(2, len(names)))
    return TickerPca(ticker=series.symbol, chosen_table=request.table, **_fields(pca, names, dates))


def _of_watchlist(
    panel: Panel, frequency: Frequency, portfolio: Mapping[str, float], request: WatchlistPcaQuery
) -> WatchlistPca:
    names = panel.names
    if absent := sorted(portfolio.keys() - set(names)):
        reason = panel.left_out.get(absent[0], "It is not among the tickers analysed.")
        raise BadInput(f"weights names {absent[0]}, whose risk can't be measured here. {reason}")
    pca = principal_components(panel.returns, names, request.components or min(3, len(names)))
    volatility = shares = None
    if portfolio:
        weights = np.array([portfolio.get(name, 0) for name in names])
        volatility, shares = portfolio_risk(pca, panel.returns, weights)
    return WatchlistPca(
        frequency=frequency,
        excluded=[SkippedTicker(ticker=s, reason=why) for s, why in sorted(panel.left_out.items())],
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
