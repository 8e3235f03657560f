"""Each night's forecast of each portfolio, kept apart from the tickers' record and graded."""

import asyncio
from contextlib import suppress
from datetime import date, datetime, timedelta
from math import expm1
from typing import Any

import numpy as np
from sqlalchemy import insert, select, update

from app.db.database import AnyRow
from app.db.record_blocks import HORIZONS
from app.db.tables import portfolio_forecasts as published
from app.db.tables import portfolios
from app.schemas.common import NO_WAITING, PeriodQuery
from app.schemas.model_names import AUTO
from app.schemas.portfolio_risk import PortfolioRecord
from app.schemas.track_record import PublishedForecast
from app.services.context import Context
from app.services.forecasting.serving import Served
from app.services.forecasting.track_record import horizon_record, record_summary
from app.services.portfolios.loading import (
    load_portfolio,
    portfolio_names,
    quotes_of,
    tracked_rows,
    unknown_portfolio,
)
from app.services.portfolios.risk import chosen_for, served_for
from app.services.prices.awaiting import next_try_for
from tickcone.errors import BadInput, NotFound
from tickcone.evaluation.record import sums_of
from tickcone.models.distribution import BANDS
from tickcone.portfolio.backtest import as_log_return
from tickcone.portfolio.record import frozen, gain_by, nightly_forecast
from tickcone.portfolio.valuation import Quotes, Valuation
from tickcone.prices.calendars import as_moment
from tickcone.prices.deadlines import next_fixing
from tickcone.prices.symbols import is_simulated

# Grades follow corrected bars for this long. Later, only open forecasts are looked at again.
_REGRADED_FOR = timedelta(days=60)
_NIGHTS_SHOWN = 250
_SCORED = select(*(column for column in published.c if column.name != "positions"))


async def publish_portfolios(ctx: Context) -> None:
    """Grades what has come due, and forecasts each real portfolio unless that was done before."""
    for (name,) in await ctx.db.rows(select(published.c.portfolio).distinct()):
        await _grade(ctx, name)
    for name in await portfolio_names(ctx):
        with suppress(BadInput, NotFound):  # It has no prices, or was removed meanwhile.
            await _publish(ctx, name)


async def _publish(ctx: Context, name: str) -> None:
    valuation = (await load_portfolio(ctx, name)).valuation
    if not valuation.gross or any(is_simulated(one.symbol) for one, _ in valuation.leading):
        return
    if await ctx.db.row(
        select(published.c.origin).filter_by(portfolio=name, origin=valuation.as_of)
    ):
        return
    served = await served_for(ctx, valuation, AUTO, NO_WAITING)
    next_try = await next_try_for(ctx, list(valuation.quotes.series))
    if not (row := await asyncio.to_thread(_row, valuation, served, ctx.now(), next_try)):
        return
    key = {"portfolio": name, "origin": row["origin"]}
    async with ctx.db.write() as tx:
        is_saved = await tx.scalar(select(portfolios.c.name).filter_by(name=name))
        if is_saved and not await tx.scalar(select(published.c.origin).filter_by(**key)):
            await tx.execute(insert(published), row | key)


def _row(
    valuation: Valuation, served: Served, now: datetime, next_try: datetime | None
) -> dict[str, Any] | None:
    """Late prices are waited for, unless their `next_try` would cost a live forecast."""
    forecaster = chosen_for(valuation, served, AUTO, max(HORIZONS)).forecaster
    night = nightly_forecast(valuation, forecaster, served.market, HORIZONS)
    current = (one for one, _ in valuation.leading if one.last_date >= night.origin)
    deadline = min([night.first_close, *map(next_fixing, current)])
    is_live = bool(as_moment(now) < deadline)
    if next_try and not (is_live and deadline <= as_moment(next_try)):
        return None
    by_horizon = zip(HORIZONS, night.targets, night.bands, night.baseline_bands, strict=True)
    return {
        "origin": night.origin,
        "published_at": now,
        "live": is_live,
        "model": forecaster.name,
        "value": valuation.value,
        "capital": valuation.capital,
        "positions": frozen(valuation, night.origin),
        "forecasts": [
            {"horizon": horizon, "target": target, "bands": bands, "baseline_bands": baseline}
            for horizon, target, bands, baseline in by_horizon
        ],
        "outcomes": [None] * len(HORIZONS),
        "is_open": True,
    }


async def _grade(ctx: Context, name: str) -> None:
    due = published.c.is_open | (published.c.published_at > ctx.now() - _REGRADED_FOR)
    rows = await ctx.db.rows(select(published).where(published.c.portfolio == name, due))
    symbols = {leg[0] for row in rows for _, legs in row.positions for leg in legs}
    quotes = await quotes_of(ctx, await tracked_rows(ctx, symbols))
    for row in rows:
        if (outcomes := await asyncio.to_thread(_outcomes, row, quotes)) != row.outcomes:
            async with ctx.db.write() as tx:
                graded = update(published).filter_by(portfolio=name, origin=row.origin)
                await tx.execute(graded.values(outcomes=outcomes, is_open=None in outcomes))


def _outcomes(row: AnyRow, quotes: Quotes) -> list[float | None]:
    """A grade outlives the removal of the prices that it came from."""
    is_whole = all(leg[0] in quotes.series for _, legs in row.positions for leg in legs)
    outcomes = []
    for forecast, known in zip(row.forecasts, row.outcomes, strict=True):
        gain = gain_by(date.fromisoformat(forecast["target"]), row.positions, quotes)
        keeps = gain is None or (known is not None and not is_whole)
        outcomes.append(known if keeps else as_log_return(np.array(gain), row.capital).item())
    return outcomes


async def portfolio_record(ctx: Context, name: str, request: PeriodQuery) -> PortfolioRecord:
    query = _SCORED.where(published.c.portfolio == name).order_by(published.c.origin.desc())
    rows, is_saved = await ctx.db.rows(query), name in await portfolio_names(ctx)
    if not (rows or is_saved):
        raise unknown_portfolio(name)
    rows = [row for row in rows if request.holds(row.origin)]
    return await asyncio.to_thread(_record, name, rows, is_saved)


def _record(name: str, rows: list[AnyRow], is_saved: bool) -> PortfolioRecord:
    days = np.array([row.origin for row in rows], "datetime64[D]")
    live, horizons = np.array([row.live for row in rows], bool), []
    for at, horizon in enumerate(HORIZONS):
        outcome = np.array([row.outcomes[at] for row in rows], float)
        ours, theirs = (
            np.reshape([row.forecasts[at][bands] for row in rows], (-1, len(BANDS)))
            for bands in ("bands", "baseline_bands")
        )
        horizons.append(horizon_record(name, horizon, days, sums_of(live, outcome, ours, theirs)))
    graded, on_time = sum(one.count for one in horizons), int(live.sum()) * len(HORIZONS)
    return PortfolioRecord(
        published=len(rows) * len(HORIZONS),
        graded=graded,
        pending=on_time - graded,
        late=len(rows) * len(HORIZONS) - on_time,
        removed=[] if is_saved else [name],
        horizons=horizons,
        summary=record_summary(horizons[0]),
        forecasts=[
            _in_money(name, row, forecast, outcome)
            for row in rows[:_NIGHTS_SHOWN]
            for forecast, outcome in zip(row.forecasts, row.outcomes, strict=True)
        ],
    )


def _in_money(
    name: str, row: AnyRow, forecast: dict[str, Any], outcome: float | None
) -> PublishedForecast:
    def value(log_return: float) -> float:
        return float(row.value + row.capital * expm1(log_return))

    return PublishedForecast(
        **row._asdict() | forecast | dict(zip(BANDS, map(value, forecast["bands"]), strict=True)),
        ticker=name,
        last_close=row.value,
        actual=None if outcome is None else value(outcome),
    )
