"""When each ticker's bars came, which their dates don't tell."""

from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import bindparam, case, delete, exists, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import arrivals, awaited, state, tickers
from app.services.context import Context
from tickcone import limits
from tickcone.news.events import split_news
from tickcone.prices.bars import Action, Bars
from tickcone.prices.reconcile import new_splits

Stored = tuple[Bars, Sequence[Action]]
# Late bars are those that a refresh missed or held back. `date` is the last bar before them.
BARS, LATE_BARS = "bars", "late_bars"
IS_BARS = arrivals.c.kind.in_([BARS, LATE_BARS])
REMEMBERED = timedelta(days=92)
_NOTE = insert(arrivals).values(revision=select(state.c.revision + 1).scalar_subquery())
_IS_LATE = tickers.c.last_error.is_not(None) | exists().where(awaited.c.ticker == tickers.c.ticker)
_NOTE_BARS = _NOTE.values(
    kind=select(case((_IS_LATE, LATE_BARS), else_=BARS))
    .where(tickers.c.ticker == bindparam("symbol"))
    .scalar_subquery()
)


async def note_arrival(tx: AsyncConnection, symbol: str, old: Stored, new: Stored) -> None:
    """Of a new ticker, only the last bar is news."""
    (old_bars, old_actions), (bars, actions) = old, new
    last: date = bars.date[-1].item()
    before: date = (old_bars.date[-1] if len(old_bars) else bars.date[-2:][0]).item()
    row = {"ticker": symbol, "known_on": last}
    if before < last:
        await tx.execute(_NOTE_BARS, row | {"symbol": symbol, "date": before})
    for split in new_splits(old_actions, actions) if len(old_bars) else ():
        if last - REMEMBERED < split.date <= before:  # declared after its day was stored
            text = split_news(symbol, split).text
            await tx.execute(_NOTE, row | {"kind": "split", "date": split.date, "text": text})


async def prune_arrivals(ctx: Context) -> None:
    ((newest,),) = await ctx.db.rows(select(func.max(tickers.c.last_date)))
    if not newest or newest.year < 10:
        return
    too_old = arrivals.c.known_on < newest - timedelta(days=limits.BRIEFING_DAYS)
    old = (arrivals.c.known_on < newest - REMEMBERED) & (IS_BARS | too_old)

    async def drop(tx: AsyncConnection, day: date) -> None:
        await tx.execute(delete(arrivals).where(old, arrivals.c.known_on == day))

    days = await ctx.db.rows(select(arrivals.c.known_on).where(old).distinct())
    await ctx.db.write_each([day for (day,) in days], drop)
