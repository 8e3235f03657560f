"""Reading the track record."""

import asyncio
from collections.abc import Sequence
from math import exp

import numpy as np
from sqlalchemy import ColumnElement, func, select

from app.db.database import AnyRow
from app.db.tables import grades, published
from app.schemas.track_record import (
    HorizonRecord,
    PublishedForecast,
    PublishedForecasts,
    RecordQuery,
    RecordRowsQuery,
    TrackRecord,
)
from app.services.context import Context
from app.services.forecasting.grading import WITH_GRADES
from app.services.forecasting.training import HORIZONS
from app.services.series import ticker_rows
from tickcone.evaluation.scoring import record_scores
from tickcone.models.distribution import BANDS


async def track_record(ctx: Context, request: RecordQuery) -> TrackRecord:
    chosen = await _conditions(ctx, request)
    scored = select(
        published.c.origin,
        grades.c.log_return,
        published.c.quantiles,
        published.c.baseline_quantiles,
    ).select_from(WITH_GRADES)
    scored = scored.where(*chosen, published.c.live, grades.c.ticker.is_not(None))
    ticker = request.tickers[0] if len(request.tickers) == 1 else None
    horizons = [
        await asyncio.to_thread(
            _record,
            ticker,
            horizon,
            await ctx.db.rows(scored.where(published.c.horizon == horizon)),
        )
        for horizon in HORIZONS
    ]
    by_liveness = select(published.c.live, func.count()).where(*chosen).group_by(published.c.live)
    counts = {row.live: row[1] for row in await ctx.db.rows(by_liveness)}
    graded = sum(record.count for record in horizons)
    return TrackRecord(
        published=sum(counts.values()),
        graded=graded,
        pending=counts.get(True, 0) - graded,
        late=counts.get(False, 0),
        horizons=horizons,
        summary=_summary(horizons[0]),
    )


async def published_forecasts(ctx: Context, request: RecordRowsQuery) -> PublishedForecasts:
    query = (
        select(published, grades.c.log_return)
        .select_from(WITH_GRADES)
        .where(*await _conditions(ctx, request))
        .order_by(published.c.origin.desc(), published.c.ticker, published.c.horizon)
    )
    rows = await ctx.db.rows(query.limit(request.limit))
    return PublishedForecasts(rows=await asyncio.to_thread(lambda: list(map(_in_prices, rows))))


async def _conditions(ctx: Context, request: RecordQuery) -> list[ColumnElement[bool]]:
    conditions: list[ColumnElement[bool]] = []
    if request.tickers:
        await ticker_rows(ctx, request.tickers)
        conditions.append(published.c.ticker.in_(request.tickers))
    if request.start:
        conditions.append(published.c.origin >= request.start)
    if request.end:
        conditions.append(published.c.origin <= request.end)
    return conditions


def _record(ticker: str | None, horizon: int, rows: Sequence[AnyRow]) -> HorizonRecord:
    origins, outcomes, quantiles, baseline = ([row[at] for row in rows] for at in range(4))
    days = np.array(origins, "datetime64[D]")
    scores = record_scores(
        days, horizon, np.array(outcomes), np.array(quantiles), np.array(baseline)
    )
    intervals = {
        f"{name}_{side}": value
        for name in ("cover80", "cover95", "loss")
        for side, value in zip(
            ("low", "high"), getattr(scores, f"{name}_interval") or (None, None), strict=True
        )
    }
    return HorizonRecord(ticker=ticker, horizon=horizon, **vars(scores), **intervals)


def _summary(next_day: HorizonRecord) -> str:
    if not next_day.count:
        return (
            "No live forecast has been graded yet: each night's forecasts are written down, and "
            "graded when their day has closed."
        )
    return (
        f"Of {next_day.count:,} next-day forecasts published in advance, the 80% range held "
        f"{next_day.cover80:.0%}; with this many, the true share could be anywhere from "
        f"{next_day.cover80_low:.0%} to {next_day.cover80_high:.0%}."
    )


def _in_prices(row: AnyRow) -> PublishedForecast:
    prices = {name: row.last_close * exp(q) for name, q in zip(BANDS, row.quantiles, strict=True)}
    actual = None if row.log_return is None else row.last_close * exp(row.log_return)
    return PublishedForecast(**row._asdict(), **prices, actual=actual)
