"""Reading the track record."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from math import exp

import numpy as np
from sqlalchemy import exists, select

from app.db.database import AnyRow
from app.db.record_blocks import HORIZONS, days_of, empty_block
from app.db.tables import grades, published, record_sums, removals, tickers
from app.schemas.track_record import (
    HorizonRecord,
    PublishedForecasts,
    RecordQuery,
    RecordRowsQuery,
    TrackRecord,
)
from app.services.context import Context
from app.services.forecasting.record_sums import WITH_GRADES, read_sums
from app.services.series import ticker_rows
from tickcone.arrays import Days
from tickcone.evaluation.record import Sums, record_scores
from tickcone.models.distribution import BANDS
from tickcone.prices.bars import period_slice

_ROWS_A_PAGE = 2000
_PUBLICATION = ("ticker", "origin", "horizon", "target", "published_at", "live", "model")
_ROWS = (
    select(*published.c[*_PUBLICATION, "last_close", "quantiles"], grades.c.log_return)
    .select_from(WITH_GRADES)
    .order_by(published.c.origin.desc(), published.c.ticker, published.c.horizon)
)


async def track_record(ctx: Context, request: RecordQuery) -> TrackRecord:
    await _require_known(ctx, request.tickers)
    blocks = await read_sums(ctx, request.tickers, request.start, request.end) or {0: empty_block()}
    days = np.concatenate([days_of(block) for block in sorted(blocks)])
    in_period = period_slice(days, request.start, request.end)
    days, sums = days[in_period], np.concatenate([blocks[at] for at in sorted(blocks)])[in_period]
    ticker = request.tickers[0] if len(request.tickers) == 1 else None
    horizons = await asyncio.to_thread(
        lambda: [
            horizon_record(ticker, h, days, Sums(*sums[:, at].T)) for at, h in enumerate(HORIZONS)
        ]
    )
    total = Sums(*sums.sum(axis=(0, 1)))
    removed = await _removed(ctx, request.tickers)
    return TrackRecord(
        published=int(total.published),
        graded=int(total.graded),
        pending=int(total.live - total.graded),
        late=int(total.published - total.live),
        removed=removed,
        horizons=horizons,
        summary=record_summary(horizons[0]) + _about_removed(len(removed)),
    )


async def published_forecasts(
    ctx: Context, request: RecordRowsQuery
) -> AsyncIterator[PublishedForecasts]:
    await _require_known(ctx, request.tickers)
    return _pages(ctx, request)


async def _pages(ctx: Context, request: RecordRowsQuery) -> AsyncIterator[PublishedForecasts]:
    """The sums tell how many rows each day has, so each page asks for just its own days."""
    blocks = await read_sums(ctx, request.tickers, request.start, request.end)
    rows_by_day = [
        (day, int(count))
        for block in sorted(blocks)
        for day, count in zip(days_of(block).tolist(), blocks[block][..., 0].sum(1), strict=True)
        if count and request.holds(day)
    ]
    query = _ROWS.where(published.c.ticker.in_(request.tickers)) if request.tickers else _ROWS
    left = request.limit
    while rows_by_day and left > 0:
        newest, count = rows_by_day[-1][0], 0
        while rows_by_day and count < min(left, _ROWS_A_PAGE):
            oldest, of_day = rows_by_day.pop()
            count += of_day
        rows = await ctx.db.rows(
            query.where(published.c.origin.between(oldest, newest)).limit(left)
        )
        left -= len(rows)
        for first in range(0, len(rows), _ROWS_A_PAGE):
            yield await asyncio.to_thread(_in_prices, rows[first : first + _ROWS_A_PAGE])
    yield PublishedForecasts(rows=[])


async def _require_known(ctx: Context, symbols: Sequence[str]) -> None:
    if symbols and (tracked := set(symbols) - set(await _removed(ctx, symbols))):
        await ticker_rows(ctx, sorted(tracked))


async def _removed(ctx: Context, symbols: Sequence[str]) -> list[str]:
    """The tickers that are no longer tracked, and still have a record."""
    gone = removals.c.ticker
    query = select(gone).where(
        ~exists().where(tickers.c.ticker == gone), exists().where(record_sums.c.ticker == gone)
    )
    rows = await ctx.db.rows(query.where(gone.in_(symbols)) if symbols else query)
    return sorted(row.ticker for row in rows)


def horizon_record(ticker: str | None, horizon: int, days: Days, sums: Sums) -> HorizonRecord:
    scores = record_scores(days, horizon, sums)
    intervals = {
        f"{name}_{side}": value
        for name in ("cover80", "cover95", "loss")
        for side, value in zip(
            ("low", "high"), getattr(scores, f"{name}_interval") or (None, None), strict=True
        )
    }
    return HorizonRecord(ticker=ticker, horizon=horizon, **vars(scores), **intervals)


def record_summary(next_day: HorizonRecord) -> str:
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


def _about_removed(count: int) -> str:
    if not count:
        return ""
    return (
        f" It includes {count:,} removed ticker{'s' * (count > 1)}, whose open forecasts stay "
        "pending until their prices are back."
    )


def _in_prices(rows: Sequence[AnyRow]) -> PublishedForecasts:
    names = (*_PUBLICATION, "last_close", *BANDS, "actual")
    cells = (
        (
            *rest,
            close,
            *(close * exp(q) for q in quantiles),
            None if move is None else close * exp(move),
        )
        for *rest, close, quantiles, move in rows
    )
    return PublishedForecasts.model_validate(
        {"rows": [dict(zip(names, row, strict=True)) for row in cells]}
    )
