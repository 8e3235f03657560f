"""Writes each night's forecasts to the track record, and grades those whose day has come."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Table, func, insert, select

from app.bars import Bars
from app.db.database import AnyRow
from app.db.tables import grades, published, tickers
from app.errors import BadInput
from app.quant.forecast.baselines import BASELINES
from app.schemas.forecasts import ForecastQuery
from app.services.context import Context
from app.services.forecasting.choice import choose
from app.services.forecasting.pool import history_of, scope_of
from app.services.forecasting.serving import Served, models_for
from app.services.forecasting.training import HORIZONS
from app.services.series import Series, each_series, ticker_rows
from app.sources.calendars import as_moment

WITH_GRADES = published.outerjoin(
    grades,
    (grades.c.ticker == published.c.ticker)
    & (grades.c.origin == published.c.origin)
    & (grades.c.horizon == published.c.horizon),
)
# Where the target day has no bar, the next one stands in, as after an unplanned closure.
_STAND_IN = np.timedelta64(5, "D")


async def publish(ctx: Context) -> int:
    """Forecasts each real ticker from its newest bar, unless that was done before."""
    newest = select(published.c.ticker, func.max(published.c.origin)).group_by(published.c.ticker)
    done = {row.ticker: row[1] for row in await ctx.db.rows(newest)}
    rows = [
        row
        for row in await ticker_rows(ctx)
        if scope_of(row.ticker) == "real" and done.get(row.ticker) != row.last_date
    ]
    served = await models_for(ctx, rows, ForecastQuery(wait=0), may_train=False)
    count = 0
    async for series in each_series(ctx, rows, keep=False):
        try:
            forecasts = await asyncio.to_thread(_forecasts, series, served[series.symbol])
        except BadInput:
            continue  # Too short to forecast; GET /forecast says so.
        stamp = await asyncio.to_thread(_stamp, series, ctx.now())
        count += await _add(ctx, published, series, [row | stamp for row in forecasts])
    return count


def _forecasts(series: Series, served: Served) -> list[dict[str, Any]]:
    history = history_of(series)
    last, origin = np.array([len(history.bars) - 1]), series.bars.date[-1].item()
    targets = series.calendar.days_after(origin, max(HORIZONS)).tolist()
    choices = [choose(series, history, served, "auto", horizon) for horizon in HORIZONS]
    forecasters = {one.name: one.forecaster for one in choices} | {
        one.assessment.baseline: BASELINES[one.assessment.baseline] for one in choices
    }
    quantiles = {
        name: forecaster.predict(history, served.market, last, HORIZONS)[0].tolist()
        for name, forecaster in forecasters.items()
    }
    return [
        {
            "origin": origin,
            "horizon": horizon,
            "target": targets[horizon - 1],
            "model": choice.name,
            "baseline": choice.assessment.baseline,
            "last_close": series.bars.close[-1].item(),
            "quantiles": quantiles[choice.name][column],
            "baseline_quantiles": quantiles[choice.assessment.baseline][column],
        }
        for column, (horizon, choice) in enumerate(zip(HORIZONS, choices, strict=True))
    ]


def _stamp(series: Series, now: datetime) -> dict[str, Any]:
    first_close = series.calendar.next_close(series.bars.date[-1])
    return {"published_at": now, "live": bool(as_moment(now) < first_close)}


async def grade(ctx: Context) -> int:
    due = (
        select(published.c.ticker, published.c.origin, published.c.horizon, published.c.target)
        .select_from(WITH_GRADES.join(tickers, tickers.c.ticker == published.c.ticker))
        .where(grades.c.ticker.is_(None), published.c.target <= tickers.c.last_date)
    )
    waiting: dict[str, list[AnyRow]] = {}
    for row in await ctx.db.rows(due):
        waiting.setdefault(row.ticker, []).append(row)
    rows = [row for row in await ticker_rows(ctx) if row.ticker in waiting]
    count = 0
    async for series in each_series(ctx, rows, keep=False):
        outcomes = [_outcome(series.bars, forecast) for forecast in waiting[series.symbol]]
        count += await _add(ctx, grades, series, list(filter(None, outcomes)))
    return count


def _outcome(bars: Bars, forecast: AnyRow) -> dict[str, Any] | None:
    """Both closes come from today's series, so a split in between cancels out."""
    days = np.array([forecast.origin, forecast.target], "datetime64[D]")
    at = np.searchsorted(bars.date, days).clip(max=len(bars) - 1)
    late, (before, after) = bars.date[at] - days, bars.close[at]
    if late[0] or not 0 <= late[1] <= _STAND_IN or before <= 0:
        return None
    return {
        "origin": forecast.origin,
        "horizon": forecast.horizon,
        "outcome_date": bars.date[at[1]].item(),
        # A close at or below zero has no logarithm, but it must still count as a miss.
        "log_return": float(np.log(max(after / before, 1e-3))),
    }


async def _add(ctx: Context, table: Table, series: Series, rows: Sequence[dict[str, Any]]) -> int:
    """Adds the rows that are not there yet, if the series is still the one they came from."""
    async with ctx.db.write() as tx:
        version = await tx.scalar(select(tickers.c.version).filter_by(ticker=series.symbol))
        keys = select(table.c.origin, table.c.horizon).filter_by(ticker=series.symbol)
        origins = {row["origin"] for row in rows}
        present = {tuple(key) for key in await tx.execute(keys.where(table.c.origin.in_(origins)))}
        new = [row for row in rows if (row["origin"], row["horizon"]) not in present]
        if version != series.version or not new:
            return 0
        await tx.execute(insert(table), [{"ticker": series.symbol, **row} for row in new])
    return len(new)
