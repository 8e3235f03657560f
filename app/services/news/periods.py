"""Which of each ticker's days a briefing covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import ColumnElement, func, select

from app.db.database import AnyRow
from app.db.tables import arrivals
from app.schemas.briefing import BriefingQuery
from app.services.context import Context
from app.services.news.arrivals import IS_BARS, LATE_BARS, REMEMBERED
from tickcone import limits
from tickcone.advice import Advice, Remedy
from tickcone.errors import BadInput
from tickcone.news.events import weekday_before

# The last move of a ticker that is further behind the others is history.
STILL_NEWS = timedelta(days=7)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    after: dict[str, date]  # by ticker: its later bars are news. Those with none are left out.
    noted: Sequence[AnyRow]  # the alerts, and the splits that were declared late
    since: date | None  # None for a cursor, which has a day for each ticker
    in_words: str


async def newest_cursor(ctx: Context) -> int:
    """Read it before anything else, so that what comes meanwhile is told next time."""
    return int((await ctx.db.rows(select(func.max(arrivals.c.revision))))[0][0] or 0)


async def period_of(
    ctx: Context, request: BriefingQuery, rows: Sequence[AnyRow], as_of: date
) -> Period:
    # A cursor from the future belongs to another database.
    if request.cursor is not None and request.cursor <= await ctx.db.revision():
        is_new = arrivals.c.revision > request.cursor
        after = await _days_before(ctx, is_new & IS_BARS, back(as_of, REMEMBERED))
        return Period(after, await _noted(ctx, is_new), None, "since the last briefing")
    if since := request.since:
        if since < (earliest := back(as_of, timedelta(days=limits.BRIEFING_DAYS))):
            cause = f"A briefing reaches back {limits.BRIEFING_DAYS:,} days from the newest close."
            furthest = Remedy("go back as far as it can", {"since": str(earliest)})
            raise BadInput(Advice("too_far_back", cause, furthest))
        is_new = arrivals.c.known_on > since
        late = await _days_before(ctx, is_new & (arrivals.c.kind == LATE_BARS), earliest)
        after = {
            r.ticker: min(late.get(r.ticker, since), since) for r in rows if r.last_date > since
        }
        return Period(after, await _noted(ctx, is_new), since, f"since {since}")
    return await _last_trading_day(ctx, rows, as_of)


async def _last_trading_day(ctx: Context, rows: Sequence[AnyRow], as_of: date) -> Period:
    """With a weekend that it follows or precedes, and any skipped days that came with it."""
    since = weekday_before(as_of)
    earliest = back(as_of, STILL_NEWS + _DAY)
    came = await _days_before(ctx, (arrivals.c.known_on > since) & IS_BARS, earliest)
    after = {
        row.ticker: min(came.get(row.ticker, since), since, back(row.last_date, _DAY))
        for row in rows
        if row.last_date > earliest
    }
    noted = await _noted(ctx, arrivals.c.known_on > earliest)
    noted = [one for one in noted if one.known_on > after.get(one.ticker, since)]
    return Period(after, noted, since, "on the last trading day")


def back(day: date, span: timedelta) -> date:
    return day - min(span, day - date.min)


async def _days_before(ctx: Context, which: ColumnElement[bool], earliest: date) -> dict[str, date]:
    query = select(arrivals.c.ticker, func.min(arrivals.c.date)).where(which)
    rows = await ctx.db.rows(query.group_by(arrivals.c.ticker))
    return {symbol: max(day, earliest) for symbol, day in rows}


async def _noted(ctx: Context, which: ColumnElement[bool]) -> Sequence[AnyRow]:
    query = select(arrivals).where(which, ~IS_BARS).order_by(arrivals.c.id.desc())
    return await ctx.db.rows(query.limit(limits.SYMBOLS))
