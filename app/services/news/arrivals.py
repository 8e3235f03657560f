"""When each ticker's bars came, which their dates don't tell."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from sqlalchemy import bindparam, delete, exists, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import arrivals, awaited, state, tickers
from app.services.context import Context
from tickcone import limits
from tickcone.news.events import split_news
from tickcone.news.rescaling import rescaling_text
from tickcone.prices.bars import Action, Bars
from tickcone.prices.reconcile import new_splits

Stored = tuple[Bars, Sequence[Action]]
# Late bars are those that a refresh missed or held back. `date` is the last bar before them.
BARS, LATE_BARS = "bars", "late_bars"
RESCALED = "rescaled"
IS_BARS = arrivals.c.kind.in_([BARS, LATE_BARS])
REMEMBERED = timedelta(days=92)
_IS_LATE = tickers.c.last_error.is_not(None) | exists().where(awaited.c.ticker == tickers.c.ticker)
_STANDING = select(
    tickers.c.ticker, _IS_LATE, select(state.c.revision + 1).scalar_subquery()
).where(tickers.c.ticker.in_(bindparam("symbols", expanding=True)))


async def note_arrivals(tx: AsyncConnection, changed: Mapping[str, tuple[Stored, Stored]]) -> None:
    """From each ticker's old and new series."""
    rows = [
        {"ticker": symbol, "revision": revision, **row}
        for symbol, is_late, revision in await tx.execute(_STANDING, {"symbols": list(changed)})
        for row in _arrived(symbol, *changed[symbol], LATE_BARS if is_late else BARS)
    ]
    if rows:
        await tx.execute(insert(arrivals), rows)


def _arrived(symbol: str, old: Stored, new: Stored, kind: str) -> Iterator[dict[str, object]]:
    """Of a new ticker, only the last bar is news."""
    (old_bars, old_actions), (bars, actions) = old, new
    last: date = bars.date[-1].item()
    before: date = (old_bars.date[-1] if len(old_bars) else bars.date[-2:][0]).item()
    if before < last:
        yield {"kind": kind, "date": before, "known_on": last, "text": None}
    if not len(old_bars):
        return
    splits = new_splits(old_actions, actions)
    if not splits and (text := rescaling_text(symbol, old_bars, bars)):
        yield {"kind": RESCALED, "date": last, "known_on": last, "text": text}
    for split in splits:
        if split.date <= before and last - split.date < REMEMBERED:  # declared after its day
            text = split_news(symbol, split).text
            yield {"kind": "split", "date": split.date, "known_on": last, "text": text}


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
