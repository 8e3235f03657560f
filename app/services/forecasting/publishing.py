"""Writes each night's forecasts to the track record."""

import asyncio
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import exists, insert, select

from app.db.record_blocks import HORIZONS
from app.db.tables import published, tickers
from app.schemas.common import NO_WAITING
from app.schemas.model_names import AUTO
from app.services.context import Context
from app.services.forecasting.choice import ahead, choose
from app.services.forecasting.pool import scope_of
from app.services.forecasting.record_sums import update_sums_of
from app.services.forecasting.serving import Served, each_served, models_for
from app.services.prices.awaiting import IS_BEHIND
from app.services.series import Series
from tickcone.errors import BadInput
from tickcone.models.distribution import AT_LEVELS
from tickcone.models.history import history_of
from tickcone.models.table import RULES
from tickcone.prices.deadlines import ends_in_final_bar, is_live

_TICKERS_A_WRITE = 20
_IS_DUE = ~exists().where(
    published.c.ticker == tickers.c.ticker, published.c.origin == tickers.c.last_date
)


class _Ready(NamedTuple):
    series: Series
    zone: str | None
    forecasts: list[dict[str, Any]]

    def rows(self, now: datetime) -> list[dict[str, Any]]:
        key = {"ticker": self.series.symbol, "origin": self.series.last_date}
        stamp = {"published_at": now, "live": is_live(self.series, now, self.zone)}
        return [key | stamp | forecast for forecast in self.forecasts]


async def publish(ctx: Context, only: Collection[str] | None = None) -> int:
    """Forecasts each real ticker from its newest bar, unless that was done before.

    One that awaits a newer bar is left until that has come: its outcome is already known.
    """
    due = select(tickers).where(_IS_DUE, ~exists().where(IS_BEHIND))
    rows = [
        row
        for row in await ctx.db.rows(due.order_by(tickers.c.ticker))
        if scope_of(row.ticker) == "real" and (only is None or row.ticker in only)
    ]
    zones = {row.ticker: row.zone for row in rows}
    served = await models_for(ctx, rows, AUTO, NO_WAITING)
    count, ready = 0, []
    async for series, serving in each_served(ctx, rows, served, keep=False):
        if forecasts := await asyncio.to_thread(_if_due, series, serving, ctx.now()):
            ready.append(_Ready(series, zones[series.symbol], forecasts))
        if len(ready) == _TICKERS_A_WRITE:
            count, ready = count + await _add(ctx, ready), []
    return count + (await _add(ctx, ready) if ready else 0)


def _if_due(series: Series, served: Served, now: datetime) -> list[dict[str, Any]]:
    try:
        return _forecasts(series, served) if ends_in_final_bar(series, now) else []
    except BadInput:
        return []  # Too short to forecast; GET /forecast says so.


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


async def _add(ctx: Context, ready: Sequence[_Ready]) -> int:
    """Unless another run was first, or a series is no longer the one that they came from."""
    named = tickers.c.ticker.in_([one.series.symbol for one in ready])
    async with ctx.db.write() as tx:
        unpublished = await tx.execute(
            select(*tickers.c["ticker", "version"]).where(named, _IS_DUE)
        )
        versions, now = {row.ticker: row.version for row in unpublished}, ctx.now()
        ready = [one for one in ready if versions.get(one.series.symbol) == one.series.version]
        rows = [row for one in ready for row in one.rows(now)]
        if rows:
            await tx.execute(insert(published), rows)
        for origin in {one.series.last_date for one in ready}:
            symbols = [one.series.symbol for one in ready if one.series.last_date == origin]
            await update_sums_of(tx, symbols, origin)
    return len(rows)
