"""Principal components of one ticker's columns, and of the watchlist's returns."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.schemas.pca import (
    Component,
    Frequency,
    TickerPca,
    TickerPcaQuery,
    WatchlistPca,
    WatchlistPcaQuery,
)
from app.schemas.tickers import SkippedTicker
from app.services.columns import complete_rows
from app.services.context import Context
from app.services.returns import watchlist_returns
from app.services.series import Series, load_series
from tickcone.arrays import Days, Vector
from tickcone.errors import BadInput
from tickcone.stats.panel import Panel
from tickcone.stats.pca import Components, portfolio_risk, principal_components

_NAMES_IN_A_READING = 4


async def ticker_pca(ctx: Context, symbol: str, request: TickerPcaQuery) -> TickerPca:
    return await asyncio.to_thread(_of_ticker, await load_series(ctx, symbol), request)


async def watchlist_pca(ctx: Context, request: WatchlistPcaQuery) -> WatchlistPca:
    portfolio = request.portfolio()
    panel, frequency = await watchlist_returns(ctx, request)
    return await asyncio.to_thread(_of_watchlist, panel, frequency, portfolio, request)


def _of_ticker(series: Series, request: TickerPcaQuery) -> TickerPca:
    names = request.columns
    dates, data = complete_rows(series, request, names)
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
    cumulative = np.minimum(pca.explained.cumsum(), 1)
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


def reading_of(loadings: Vector, names: Sequence[str]) -> str:
    """Names the variables whose loading is at least a third of the largest, which is positive."""
    order = np.argsort(-np.abs(loadings), kind="stable")
    strong = order[np.abs(loadings[order]) >= loadings.max() / 3]
    along, against = ([names[i] for i in strong if sign * loadings[i] > 0] for sign in (1, -1))
    if against:
        return f"{_listed(along)} against {_listed(against)}."
    if len(along) == 1:
        return f"Mostly {along[0]} on its own."
    if len(along) == len(names):
        return f"All move together, led by {along[0]}."
    if 2 * len(along) > len(names):
        apart = [names[i] for i in order[len(along) :][::-1]]
        return f"Most move together, led by {along[0]}, with little part for {_listed(apart)}."
    return f"{_listed(along)} move together, apart from the rest."


def _listed(names: Sequence[str]) -> str:
    if len(names) > _NAMES_IN_A_READING:
        shown = _NAMES_IN_A_READING - 1
        names = [*names[:shown], f"{len(names) - shown} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
