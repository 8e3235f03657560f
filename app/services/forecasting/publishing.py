"""Writes each night's forecasts to the track record."""

import asyncio
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import exists, insert, select

from app.db.record_blocks import HORIZONS
from app.db.tables import published, tickers
from app.schemas.common import NO_WAITING
from app.schemas.model_names import AUTO
from app.services.context import Context
from app.services.forecasting.choice import ahead, choose
from app.services.forecasting.pool import scope_of
from app.services.forecasting.record_sums import update_sums
from app.services.forecasting.serving import Served, each_served, models_for
from app.services.prices.awaiting import IS_BEHIND
from app.services.series import Series
from tickcone.errors import BadInput
from tickcone.models.distribution import AT_LEVELS
from tickcone.models.history import history_of
from tickcone.models.table import RULES
from tickcone.prices.deadlines import ends_in_final_bar, is_live


async def publish(ctx: Context, only: Collection[str] | None = None) -> int:
    """Forecasts each real ticker from its newest bar, unless that was done before.

    One that awaits a newer bar is left until that has come: its outcome is already known.
    """
    is_done = (published.c.ticker == tickers.c.ticker) & (published.c.origin == tickers.c.last_date)
    due = select(tickers).where(~exists().where(is_done), ~exists().where(IS_BEHIND))
    rows = [
        row
        for row in await ctx.db.rows(due.order_by(tickers.c.ticker))
        if scope_of(row.ticker) == "real" and (only is None or row.ticker in only)
    ]
    zones = {row.ticker: row.zone for row in rows}
    served = await models_for(ctx, rows, AUTO, NO_WAITING)
    count = 0
    async for series, serving in each_served(ctx, rows, served, keep=False):
        if not await asyncio.to_thread(ends_in_final_bar, series, ctx.now()):
            continue
        try:
            forecasts = await asyncio.to_thread(_forecasts, series, serving)
        except BadInput:
            continue  # Too short to forecast; GET /forecast says so.
        now = ctx.now()
        stamp = {"published_at": now, "live": is_live(series, now, zones[series.symbol])}
        count += await _add(ctx, series, [row | stamp for row in forecasts])
    return count


def _forecasts(series: Series, served: Served) -> list[dict[str, Any]]:
    history = history_of(series)
    origin = series.bars.date[-1].item()
    targets = series.calendar.days_after(origin, max(HORIZONS)).tolist()
    choices = [choose(series, history, served, "auto", horizon) for horizon in HORIZONS]
    # By class, since the fallback shares its name with a baseline.
    forecasters = {
        type(one): one
        for choice in choices
        for one in (choice.forecaster, RULES[choice.assessment.baseline])
    }
    quantiles = {
        kind: ahead(series, history, served, forecaster, max(HORIZONS))[:, AT_LEVELS].tolist()
        for kind, forecaster in forecasters.items()
    }
    return [
        {
            "horizon": horizon,
            "target": targets[horizon - 1],
            "model": choice.forecaster.name,
            "baseline": choice.assessment.baseline,
            "last_close": series.bars.close[-1].item(),
            "quantiles": quantiles[type(choice.forecaster)][horizon - 1],
            "baseline_quantiles": quantiles[type(RULES[choice.assessment.baseline])][horizon - 1],
        }
        for horizon, choice in zip(HORIZONS, choices, strict=True)
    ]


async def _add(ctx: Context, series: Series, rows: Sequence[dict[str, Any]]) -> int:
    """Unless another run was first, or the series is no longer the one that they came from."""
    key = {"ticker": series.symbol, "origin": series.bars.date[-1].item()}
    async with ctx.db.write() as tx:
        version = await tx.scalar(select(tickers.c.version).filter_by(ticker=series.symbol))
        if version != series.version or await tx.scalar(
            select(published.c.ticker).filter_by(**key)
        ):
            return 0
        await tx.execute(insert(published), [row | key for row in rows])
        await update_sums(tx, series.symbol, series.last_date)
    return len(rows)
