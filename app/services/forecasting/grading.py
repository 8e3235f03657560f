"""Grades published forecasts. Grades follow the stored bars; what was published never changes."""

from datetime import date, timedelta
from typing import Any

import numpy as np
from sqlalchemy import delete, insert, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import grades, published
from app.services.forecasting.record_sums import WITH_GRADES, update_sums
from tickcone.prices.bars import Bars

# Where the target day has no bar, the next one stands in, as after an unplanned closure.
_STAND_IN = np.timedelta64(5, "D")
# Well over the longest horizon, so that no forecast from before this depends on a bar.
_REACH = timedelta(days=90)


async def grade(
    tx: AsyncConnection, symbol: str, bars: Bars, changed_from: date, *, is_new: bool = False
) -> None:
    """Grades what has come due, and grades again what a corrected bar bears on.

    A ticker that `is_new` may have been removed before. The grades that it earned then stay.
    """
    since = changed_from - _REACH
    query = (
        select(published.c.ticker, published.c.origin, published.c.horizon, published.c.target)
        .add_columns(grades.c.outcome_date, grades.c.log_return)
        .select_from(WITH_GRADES)
        .where(published.c.ticker == symbol, published.c.origin >= since)
    )
    dropped, added = [], []
    for row in await tx.execute(query):
        is_open = row.outcome_date is None
        # Bars that begin after the origin say nothing about an outcome.
        may_change = not is_new and row.origin >= min(bars.date[0].item(), changed_from)
        if not is_open and not (may_change and row.outcome_date >= changed_from):
            continue
        outcome = _outcome(bars, row)
        if outcome and (outcome["outcome_date"], outcome["log_return"]) == row[-2:]:
            continue
        dropped += [] if is_open else [(row.origin, row.horizon)]
        added += [outcome] if outcome else []
    if dropped:
        which = tuple_(grades.c.origin, grades.c.horizon).in_(dropped)
        await tx.execute(delete(grades).filter_by(ticker=symbol).where(which))
    if added:
        await tx.execute(insert(grades), added)
    if origins := [origin for origin, _ in dropped] + [one["origin"] for one in added]:
        await update_sums(tx, symbol, min(origins))


def _outcome(bars: Bars, forecast: AnyRow) -> dict[str, Any] | None:
    """Both closes come from today's series, so a split in between cancels out."""
    days = np.array([forecast.origin, forecast.target], "datetime64[D]")
    at = np.searchsorted(bars.date, days).clip(max=len(bars) - 1)
    late, (before, after) = bars.date[at] - days, bars.close[at]
    if late[0] or not 0 <= late[1] <= _STAND_IN or before <= 0:
        return None
    return {
        "ticker": forecast.ticker,
        "origin": forecast.origin,
        "horizon": forecast.horizon,
        "outcome_date": bars.date[at[1]].item(),
        # A close at or below zero has no logarithm, but it must still count as a miss.
        "log_return": float(np.log(max(after / before, 1e-3))),
    }
