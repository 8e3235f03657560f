"""Reading prices and corporate actions."""

import asyncio

import numpy as np

from app.schemas.common import PeriodQuery
from app.schemas.prices import CorporateAction, CorporateActions, Price, PriceQuery, Prices
from app.services.context import Context
from app.services.prices.rows import plain_columns
from app.services.series import Series, load_series
from tickcone.prices.bars import Bars, period_slice
from tickcone.prices.scaling import rescaled


async def prices(ctx: Context, symbol: str, request: PriceQuery) -> Prices:
    return await asyncio.to_thread(prices_of, await load_series(ctx, symbol), request)


def prices_of(series: Series, request: PriceQuery) -> Prices:
    asked = period_slice(series.bars.date, request.start, request.end)
    bars, note = _reinvested(series, asked) if request.total_return else (series.bars[asked], None)
    rows: list[Price] = [
        {"date": day, "open": first, "high": high, "low": low, "close": close, "volume": volume}
        for day, first, high, low, close, volume in zip(
            bars.date.tolist(), *plain_columns(bars), strict=True
        )
    ]
    return Prices.model_construct(
        ticker=series.symbol, currency=series.currency, prices=rows, note=note
    )


def _reinvested(series: Series, asked: slice) -> tuple[Bars, str | None]:
    """Prices before an unknown payout can't be put on the scale of those after it."""
    bars, scale, note = series.bars[asked], series.reinvestment_scale()[asked], None
    if len(unknown := np.flatnonzero(series.unknown_payouts()[asked][1:]) + 1):
        scale[: unknown[-1]] = np.nan
        note = (
            f"It is not known what {series.symbol} paid up to {bars.date[unknown[-1]]}, so earlier "
            "prices are null. A provider tells, as does a file with dividends or Adj Close."
        )
    return rescaled(bars, scale, volume_too=False), note


async def corporate_actions(ctx: Context, symbol: str, request: PeriodQuery) -> CorporateActions:
    series = await load_series(ctx, symbol)
    actions = [
        CorporateAction(**action._asdict())
        for action in series.actions
        if request.holds(action.date)
    ]
    return CorporateActions(ticker=symbol, currency=series.currency, actions=actions)
