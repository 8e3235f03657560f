"""Turns stored series into what forecasters read, and picks a pooled model's tickers."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

import numpy as np

from app.db.database import AnyRow
from app.services.context import Context
from app.services.series import Series, each_series
from tickcone.arrays import Matrix
from tickcone.errors import BadInput
from tickcone.models.interface import MIN_BARS, History
from tickcone.models.market import POOL_SIZE, Market, market_of
from tickcone.prices.fixing import fixed_early
from tickcone.prices.symbols import is_simulated

Scope = Literal["real", "simulated"]
SCOPES: tuple[Scope, ...] = ("real", "simulated")
NO_MARKET = market_of([])


@dataclass(frozen=True)
class Pool:
    symbols: list[str]
    histories: list[History]
    market: Market


def scope_of(symbol: str) -> Scope:
    return "simulated" if is_simulated(symbol) else "real"


def history_of(series: Series, factors: Matrix | None = None) -> History:
    """The last unbroken run of closes above zero, because forecasts are of daily percentages."""
    bars, since = series.bars.since_last_hole(), ""
    if len(bars) < len(series.bars):
        since = f" since the gap in its prices that ends on {bars.date[0]}"
    if len(unusable := np.flatnonzero(bars.close <= 0)):
        since = f" since its close at or below zero on {bars.date[unusable[-1]]}"
        bars = bars[unusable[-1] + 1 :]
    if len(bars) < MIN_BARS:
        raise BadInput(
            f"{series.symbol} has {len(bars)} bars{since}, and a forecast needs {MIN_BARS}. "
            "Add more history."
        )
    closed_at = series.calendar.closing_moments(bars.date)
    if early := fixed_early(series.symbol, series.bars):
        unknown = np.full(len(bars), np.nan)  # The day's range comes after its close.
        bars = replace(bars, open=unknown, high=unknown, low=unknown)
    return History(bars, closed_at, None if factors is None else factors[-len(bars) :], early)


def choose_pool(rows: Sequence[AnyRow], as_of: date) -> list[AnyRow]:
    """Those still trading about `as_of`, oldest first: nothing later than that day decides."""
    recent = as_of - timedelta(days=min(365, as_of.toordinal() - 1))
    ranked = sorted(rows, key=lambda row: (row.last_date < recent, row.first_date, row.ticker))
    return sorted(ranked[:POOL_SIZE], key=lambda row: row.ticker)


async def load_pool(ctx: Context, rows: Sequence[AnyRow]) -> Pool:
    return await asyncio.to_thread(_pool_of, [series async for series in each_series(ctx, rows)])


def _pool_of(members: Sequence[Series]) -> Pool:
    histories = {}
    for series in members:
        try:
            histories[series.symbol] = history_of(series)
        except BadInput:
            continue  # Its own forecast gives the reason.
    return Pool(list(histories), list(histories.values()), market_of(list(histories.values())))
