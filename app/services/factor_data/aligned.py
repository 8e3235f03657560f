"""The price equation's factors, lined up with a ticker's bars."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from app.db.tables import observations, simulations
from app.services.context import Context
from app.services.factor_data.stored import ECONOMY
from app.services.series import Series, each_series, ticker_rows
from tickcone.arrays import Matrix, Vector
from tickcone.models.history import choose_pool
from tickcone.packing import unpack
from tickcone.prices.fixing import fixed_early
from tickcone.prices.symbols import is_simulated
from tickcone.stats.factors.outside import FIGURE_LIFE, as_known, relative_return
from tickcone.stats.factors.technical import VOLATILITY_WINDOW, momentum_and_volatility
from tickcone.stats.price_equation import FACTORS

_READ_BY_MODELS = ("growth", "earnings", "scale", "competition")


class DailyFactors(NamedTuple):
    values: Matrix  # (bar, factor): what bears on each bar's change; NaN where unknown
    true_weights: dict[str, float] | None


async def daily_factors(ctx: Context, series: Series) -> DailyFactors:
    if truth := await _simulated(ctx, series):
        return truth
    values = np.full((len(series.bars), len(FACTORS)), np.nan)
    for column, name in enumerate(FACTORS[:5]):
        values[:, column] = await _published(ctx, series, name)
    values[1:, 5] = (await _against_peers(ctx, series))[:-1]
    if len(values) > VOLATILITY_WINDOW:
        technical = await asyncio.to_thread(momentum_and_volatility, series.bars.close[:-1])
        values[VOLATILITY_WINDOW:, 6:] = np.transpose(technical)
    return DailyFactors(values, None)


async def outside_factors(ctx: Context, series: Series) -> Matrix:
    """G, E, S and C as known at each bar's close, shaped (bar, 4).

    A real ticker's C is left unknown: it is measured against the watchlist, which must have no say
    in where a forecast is centred.
    """
    if truth := await _simulated(ctx, series):
        return truth.values[:, [FACTORS.index(name) for name in _READ_BY_MODELS]]
    published = [await _published(ctx, series, name) for name in _READ_BY_MODELS[:-1]]
    return np.column_stack([*published, np.full(len(series.bars), np.nan)])


async def _simulated(ctx: Context, series: Series) -> DailyFactors | None:
    row = await ctx.db.row(select(simulations).filter_by(ticker=series.symbol))
    return DailyFactors(unpack(row.arrays)["factors"], row.parameters["weights"]) if row else None


async def _published(ctx: Context, series: Series, name: str) -> Vector:
    rows = await ctx.db.rows(
        select(observations.c.known_on, observations.c.value)
        .where(observations.c.ticker.in_([ECONOMY, series.symbol]), observations.c.series == name)
        .order_by(observations.c.known_on)
    )
    if not rows:
        return np.full(len(series.bars), np.nan)
    days, values = zip(*rows, strict=True)
    known_from = np.array([day.isoformat() for day in days], "datetime64[D]")  # faster than dates
    return as_known(series.bars.date, known_from, np.array(values), FIGURE_LIFE)


async def _against_peers(ctx: Context, series: Series) -> Vector:
    """The peers are capped as the pooled model's are, so a large watchlist costs no more."""
    others = [
        row
        for row in await ticker_rows(ctx)
        if row.ticker != series.symbol and not is_simulated(row.ticker)
    ]
    rows = choose_pool(others, series.bars.date[-1].item())
    key = ("peers", series.symbol, series.version, *((row.ticker, row.version) for row in rows))
    relative: Vector | None = ctx.recall(key)
    if relative is None:
        peers = [peer async for peer in each_series(ctx, rows)]
        relative = await asyncio.to_thread(_relative_return, series, peers)
        ctx.remember(key, relative, relative.nbytes + 5000)
    return relative


def _relative_return(series: Series, peers: Sequence[Series]) -> Vector:
    (closed_at, close), *others = (
        (one.calendar.closing_moments(one.bars.date), one.bars.close) for one in (series, *peers)
    )
    return relative_return(closed_at - fixed_early(series.symbol, series.bars), close, others)
