"""Loads what forecasters read: one ticker's history, or a pool of them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from app.db.database import AnyRow
from app.services.context import Context
from app.services.factor_data import outside_factors
from app.services.series import Series, each_series
from tickcone.models.history import History, history_of, usable_histories
from tickcone.models.market import Market, market_of
from tickcone.models.table import MODELS
from tickcone.prices.symbols import is_simulated

Scope = Literal["real", "simulated"]
SCOPES: tuple[Scope, ...] = ("real", "simulated")


@dataclass(frozen=True)
class Pool:
    symbols: list[str]
    histories: list[History]
    market: Market


def scope_of(symbol: str) -> Scope:
    return "simulated" if is_simulated(symbol) else "real"


async def load_history(ctx: Context, series: Series, model: str) -> History:
    factors = await outside_factors(ctx, series) if MODELS[model].reads_factors else None
    return await asyncio.to_thread(history_of, series, factors)


async def load_pool(ctx: Context, rows: Sequence[AnyRow]) -> Pool:
    members = [series async for series in each_series(ctx, rows, keep=False)]
    return await asyncio.to_thread(_pool_of, members)


def _pool_of(members: Sequence[Series]) -> Pool:
    histories = usable_histories(members)
    return Pool(list(histories), list(histories.values()), market_of(list(histories.values())))
