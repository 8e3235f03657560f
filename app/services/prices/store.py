"""Writes a ticker's series. Everything that changes bars comes through here."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import BindParameter, bindparam, delete, exists, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import new_version
from app.db.tables import (
    alerts,
    holdings,
    packed_series,
    published,
    staged_series,
    tickers,
)
from app.providers.interface import Download
from app.services.alerts.on_bars import check_alerts
from app.services.context import Context
from app.services.forecasting.grading import grade
from app.services.jobs.queue import enqueue
from app.services.news.arrivals import note_arrivals
from app.services.portfolios.anchors import anchor_holdings
from app.services.prices.rows import Changes, Written, write_rows
from app.services.series import (
    IS_STAGED,
    Series,
    next_report_cell,
    pack_series,
    ticker_rows,
    unpack_series,
)
from tickcone import limits
from tickcone.errors import TooLarge
from tickcone.prices.identity import has_lapsed

# Each write pushes the training job back by this much, so that a burst trains once.
BURST_SECONDS = 1.5
# A list trains once, at its end. This only matters if the list is cancelled before that.
LIST_TRAINING_DELAY = 300

_THESE: BindParameter[str] = bindparam("symbols", expanding=True)
_STAGED = (
    select(tickers.c.ticker, packed_series.c.arrays, staged_series.c.arrays)
    .join_from(tickers, staged_series, IS_STAGED)
    .join(packed_series, packed_series.c.ticker == tickers.c.ticker)
    .where(tickers.c.ticker.in_(_THESE))
)
_UNSTAGE = [
    update(packed_series)
    .where(packed_series.c.ticker.in_(_THESE))
    .values(
        arrays=select(staged_series.c.arrays)
        .join_from(tickers, staged_series, IS_STAGED)
        .where(tickers.c.ticker == packed_series.c.ticker)
        .scalar_subquery()
    ),
    delete(staged_series).where(staged_series.c.ticker.in_(_THESE), exists().where(IS_STAGED)),
    update(tickers).where(tickers.c.ticker.in_(_THESE)).values(staged_in=None),
]
# One question spares a large import three for each ticker.
_WATCHED = select(tickers.c.ticker).where(
    tickers.c.ticker.in_(_THESE),
    or_(
        *(exists().where(one.c.ticker == tickers.c.ticker) for one in (published, holdings, alerts))
    ),
)


async def queue_training(tx: AsyncConnection, delay: float = BURST_SECONDS) -> int:
    return await enqueue(tx, "train", {}, delay=delay)


async def check_room(tx: AsyncConnection) -> None:
    """Call it once new tickers are written; it undoes them if there are too many."""
    _refuse_too_many((await tx.execute(select(func.count()).select_from(tickers))).scalar_one())


async def check_room_for(ctx: Context, symbols: Iterable[str]) -> None:
    """Refuses early what `check_room` would refuse after long work."""
    _refuse_too_many(len({row.ticker for row in await ticker_rows(ctx)}.union(symbols)))


def _refuse_too_many(count: int) -> None:
    if count > limits.SYMBOLS:
        raise TooLarge(f"The watchlist holds at most {limits.SYMBOLS:,} tickers. Remove some.")


async def store(tx: AsyncConnection, old: Series | None, new: Series) -> Written:
    """`old` is what is stored now, and `new` has at least one bar. The stored reports stay."""
    if old:
        await settle(tx, new.symbol)
    changes = Changes.of(old, new)
    if is_changed(old, new, changes):
        summary = summary_of(old, new) | {"version": await new_version(tx)}
        packed = {"arrays": pack_series(new)}
        for table, values in ((tickers, summary), (packed_series, packed)):
            if old:
                await tx.execute(update(table).filter_by(ticker=new.symbol), values)
            else:
                await tx.execute(insert(table), {"ticker": new.symbol, **values})
        await _follow(tx, [changes])
    else:
        await anchor_holdings(tx, new.symbol, new.bars, new.actions)
    return changes.written


async def settle(tx: AsyncConnection, *symbols: str) -> None:
    """Where an import staged a ticker's series, brings its rows, grades and alerts up to that."""
    if not (rows := (await tx.execute(_STAGED, {"symbols": symbols})).all()):
        return
    these = {"symbols": [symbol for symbol, *_ in rows]}
    for statement in _UNSTAGE:
        await tx.execute(statement, these)
    await _follow(tx, [Changes(name, *map(unpack_series, both)) for name, *both in rows])


async def _follow(tx: AsyncConnection, changed: Sequence[Changes]) -> None:
    """All that goes with new series. In their transaction, so no alert is lost or told twice."""
    await write_rows(tx, changed)
    await note_arrivals(tx, {one.symbol: (one.old, one.new) for one in changed})
    watched = set(await tx.scalars(_WATCHED, {"symbols": [one.symbol for one in changed]}))
    for one in changed:
        if one.symbol in watched:
            if one.first_date:
                await grade(tx, one.symbol, one.new[0], one.first_date, is_new=not len(one.old[0]))
            await anchor_holdings(tx, one.symbol, *one.new)
            await check_alerts(tx, one.symbol, *one.old)


def is_changed(old: Series | None, new: Series, changes: Changes) -> bool:
    return (
        not old
        or changes.first_date is not None
        or list(new.actions) != list(old.actions)
        or (new.payouts_known, new.payouts_presumed) != (old.payouts_known, old.payouts_presumed)
        or _labels(old) != _labels(new)
    )


def _labels(series: Series) -> dict[str, str | None]:
    return {
        "name": series.name,
        "currency": series.currency,
        "source": series.source,
        "calendar": series.calendar_name,
    }


def summary_of(old: Series | None, series: Series) -> dict[str, Any]:
    """What the series puts in its row of `tickers`."""
    bars = series.bars
    follows_on = len(bars) > 1 and not has_lapsed(bars[:-1], bars[-1:])
    return {
        **_labels(series),
        "bars": len(bars),
        "first_date": bars.date[0].item(),
        "last_date": bars.date[-1].item(),
        "last_close": bars.close[-1].item(),
        "previous_close": bars.close[-2].item() if follows_on else None,
        "next_report": next_report_cell(old.reports if old else (), series.last_date),
    }


async def show_error(tx: AsyncConnection, symbol: str, error: str | None) -> None:
    await _describe(tx, symbol, last_error=error)


async def describe_listing(tx: AsyncConnection, symbol: str, download: Download) -> None:
    """What it takes to ask for report dates. No answer holds it, so the version stays."""
    await _describe(tx, symbol, is_company=download.is_company, zone=download.zone)


async def _describe(tx: AsyncConnection, symbol: str, **facts: object) -> None:
    # A row that matches counts as a change, even if it is given the values that it has.
    differs = or_(*(tickers.c[name].is_distinct_from(fact) for name, fact in facts.items()))
    await tx.execute(update(tickers).filter_by(ticker=symbol).where(differs).values(facts))
