"""Grades published forecasts. Grades follow the stored bars; what was published never changes."""

from datetime import date
from typing import Any

import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import grades, published
from tickcone.prices.bars import Bars

WITH_GRADES = published.outerjoin(
    grades,
    (grades.c.ticker == published.c.ticker)
    & (grades.c.origin == published.c.origin)
    & (grades.c.horizon == published.c.horizon),
)
# Where the target day has no bar, the next one stands in, as after an unplanned closure.
_STAND_IN = np.timedelta64(5, "D")


async def grade(tx: AsyncConnection, symbol: str, bars: Bars, changed_from: date) -> None:
    """Grades what has come due, and grades again what a corrected bar bears on."""
    await tx.execute(
        delete(grades).filter_by(ticker=symbol).where(grades.c.outcome_date >= changed_from)
    )
    due = (
        select(published.c.ticker, published.c.origin, published.c.horizon, published.c.target)
        .select_from(WITH_GRADES)
        .where(published.c.ticker == symbol, published.c.target <= bars.date[-1].item())
        .where(grades.c.ticker.is_(None))
    )
    if outcomes := list(filter(None, (_outcome(bars, row) for row in await tx.execute(due)))):
        await tx.execute(insert(grades), outcomes)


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
