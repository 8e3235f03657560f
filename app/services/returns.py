"""Chooses the tickers, window and frequency of the watchlist's returns."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from app.db.database import AnyRow
from app.schemas.common import PeriodQuery
from app.schemas.pca import Frequency, WatchlistPcaQuery
from app.services.context import Context
from app.services.series import each_series, ticker_rows
from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.prices.calendars import calendar_named
from tickcone.prices.symbols import is_simulated
from tickcone.stats.panel import Panel, return_panel

_DEFAULT_DAYS = 3 * 365 + 1
# Holidays and a late refresh move a history's ends by this much without making it short.
_EDGE = timedelta(10)
_SAME_CLOSE = np.timedelta64(60, "m")


async def watchlist_returns(ctx: Context, request: WatchlistPcaQuery) -> tuple[Panel, Frequency]:
    rows = await ticker_rows(ctx, request.tickers)
    left_out = {}
    if not request.tickers and not all(is_simulated(row.ticker) for row in rows):
        reason = "It is simulated. Name it in tickers= to include it."
        left_out = {row.ticker: reason for row in rows if is_simulated(row.ticker)}
        rows = [row for row in rows if row.ticker not in left_out]
    if len(rows) > limits.PCA_VARIABLES:
        raise TooLarge(
            f"A PCA takes at most {limits.PCA_VARIABLES:,} tickers and there are {len(rows):,}. "
            "Choose some with tickers=."
        )
    start, end = _window(rows, request)
    left_out |= {
        row.ticker: f"Its bars run from {row.first_date} to {row.last_date}, which doesn't span "
        f"{start} to {end}. Change start or end to include it."
        for row in rows
        if row.first_date - start > _EDGE or end - row.last_date > _EDGE
    }
    rows = [row for row in rows if row.ticker not in left_out]
    frequency = request.frequency
    if frequency == "auto":
        frequency = await asyncio.to_thread(_frequency, {row.calendar for row in rows})
    histories = {}
    async for series in each_series(ctx, rows):
        bars = series.bars.between(start, end)
        # Copies, so that the rest of a long history can be freed.
        histories[series.symbol] = bars.date.copy(), bars.close.copy()
    panel = await asyncio.to_thread(return_panel, histories, weekly=frequency == "weekly")
    left_out |= panel.left_out
    if len(panel.names) < 2:
        reasons = [f" {symbol}: {why}" for symbol, why in list(left_out.items())[-3:]]
        raise BadInput(f"A PCA needs two tickers with returns on common dates.{''.join(reasons)}")
    return replace(panel, left_out=left_out), frequency


def _window(rows: Sequence[AnyRow], period: PeriodQuery) -> tuple[date, date]:
    """Ends where most histories still run, and starts as early as any two of those allow."""
    earliest, latest = period.start or date.min, period.end or date.max
    inside = [row for row in rows if row.last_date >= earliest and row.first_date <= latest]
    if len(inside) < 2:
        raise BadInput(
            f"A PCA needs two tickers with bars in the range asked for, and there are "
            f"{len(inside)}. Add tickers or widen the range."
        )
    ends = sorted(row.last_date for row in inside)
    end = min(latest, ends[min(len(ends) // 2, len(ends) - 2)])
    starts = sorted(row.first_date for row in inside if end - row.last_date <= _EDGE)
    wanted = period.start or date.fromordinal(max(1, end.toordinal() - _DEFAULT_DAYS))
    return max(wanted, starts[1]), end


def _frequency(calendars: set[str]) -> Frequency:
    """Daily returns understate the link between markets that close hours apart."""
    closes = [calendar_named(name).usual_close for name in calendars]
    return "weekly" if closes and max(closes) - min(closes) > _SAME_CLOSE else "daily"
