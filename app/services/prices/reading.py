"""Reading prices and corporate actions."""

import asyncio

import numpy as np

from app.schemas.common import PeriodQuery
from app.schemas.prices import CorporateAction, CorporateActions, Price, PriceQuery, Prices
from app.services.context import Context
from app.services.prices.reconcile import dates_of, rescaled
from app.services.prices.store import plain_columns
from app.services.series import Series, load_series
from tickcone.arrays import Vector


async def prices(ctx: Context, symbol: str, request: PriceQuery) -> Prices:
    return await asyncio.to_thread(_prices, await load_series(ctx, symbol), request)


def _prices(series: Series, request: PriceQuery) -> Prices:
    bars = series.bars
    if request.total_return:
        bars = rescaled(bars, reinvestment_scale(series), volume_too=False)
    bars = bars.between(request.start, request.end)
    rows: list[Price] = [
        {"date": day, "open": first, "high": high, "low": low, "close": close, "volume": volume}
        for day, first, high, low, close, volume in zip(
            bars.date.tolist(), *plain_columns(bars), strict=True
        )
    ]
    return Prices.model_construct(ticker=series.symbol, currency=series.currency, prices=rows)


def reinvestment_scale(series: Series) -> Vector:
    """Close × this grows like a holding that reinvests each dividend at its ex-date's close."""
    bars = series.bars
    dividends = [action for action in series.actions if action.kind == "dividend"]
    at = np.searchsorted(bars.date, dates_of(dividends))
    paid = np.bincount(at, [action.value for action in dividends], len(bars) + 1)[:-1]
    yields = np.divide(paid, bars.close, out=np.zeros(len(bars)), where=bars.close > 0)
    log_shares = np.cumsum(np.log1p(yields))
    scale: Vector = np.exp(log_shares - log_shares[-1])
    return scale


async def corporate_actions(ctx: Context, symbol: str, request: PeriodQuery) -> CorporateActions:
    series = await load_series(ctx, symbol)
    actions = [
        CorporateAction(**action._asdict())
        for action in series.actions
        if (request.start or action.date) <= action.date <= (request.end or action.date)
    ]
    return CorporateActions(ticker=symbol, currency=series.currency, actions=actions)
