"""Reading prices and corporate actions."""

import asyncio

from app.schemas.common import PeriodQuery
from app.schemas.prices import CorporateAction, CorporateActions, Price, PriceQuery, Prices
from app.services.context import Context
from app.services.prices.store import plain_columns
from app.services.series import Series, load_series
from tickcone.prices.scaling import rescaled


async def prices(ctx: Context, symbol: str, request: PriceQuery) -> Prices:
    return await asyncio.to_thread(_prices, await load_series(ctx, symbol), request)


def _prices(series: Series, request: PriceQuery) -> Prices:
    bars = series.bars
    if request.total_return:
        bars = rescaled(bars, series.reinvestment_scale(), volume_too=False)
    bars = bars.between(request.start, request.end)
    rows: list[Price] = [
        {"date": day, "open": first, "high": high, "low": low, "close": close, "volume": volume}
        for day, first, high, low, close, volume in zip(
            bars.date.tolist(), *plain_columns(bars), strict=True
        )
    ]
    return Prices.model_construct(ticker=series.symbol, currency=series.currency, prices=rows)


async def corporate_actions(ctx: Context, symbol: str, request: PeriodQuery) -> CorporateActions:
    series = await load_series(ctx, symbol)
    actions = [
        CorporateAction(**action._asdict())
        for action in series.actions
        if request.holds(action.date)
    ]
    return CorporateActions(ticker=symbol, currency=series.currency, actions=actions)
