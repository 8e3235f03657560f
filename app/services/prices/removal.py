"""Removing some of a ticker's bars."""

from dataclasses import replace

from app.schemas.prices import RemovedPrices, RemovePrices
from app.schemas.tickers import FROM_EQUATION
from app.services.context import Context
from app.services.prices.store import queue_training, store
from app.services.series import Series, read_for_update, unknown_ticker
from tickcone.errors import Conflict
from tickcone.prices.bars import Bars
from tickcone.prices.periods import Periods
from tickcone.prices.removed import without


async def remove_prices(ctx: Context, symbol: str, request: RemovePrices) -> RemovedPrices:
    async with ctx.db.write() as tx:
        if not (stored := await read_for_update(tx, symbol)):
            raise unknown_ticker(symbol)
        if len(bars := stored.bars.between(request.start, request.end)):
            await store(tx, stored, _less(stored, bars))
            await queue_training(tx)
    return RemovedPrices(ticker=symbol, removed=len(bars), bars=len(stored.bars) - len(bars))


def _less(stored: Series, gone: Bars) -> Series:
    if stored.source == FROM_EQUATION:  # Its true factors are stored bar by bar.
        raise Conflict(f"{stored.symbol} is simulated, so it can only be removed whole.")
    if not len(bars := without(stored.bars, gone)):
        raise Conflict(
            f"Those are all of {stored.symbol}'s prices. Remove the ticker instead, or choose a "
            "shorter period."
        )
    series = replace(stored, bars=bars, removed=stored.removed.merged_with(gone))
    if gone.date[0] > bars.date[0]:
        return series  # What was paid or split meanwhile still counts.
    return replace(
        series,
        actions=[one for one in stored.actions if one.date >= series.first_date],
        payouts_known=stored.payouts_known - Periods.spanning(stored.bars.date[: len(gone) + 1]),
    )
