"""Writes a ticker's series. Everything that changes bars comes through here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, Self

import numpy as np
from sqlalchemy import delete, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import new_version
from app.db.tables import actions, packed_series, staged_series, stocks, tickers
from app.providers.interface import Download
from app.services.alerts.on_bars import check_alerts
from app.services.context import Context
from app.services.forecasting.grading import grade
from app.services.jobs.queue import enqueue
from app.services.news.arrivals import Stored, note_arrival
from app.services.portfolios.anchors import anchor_holdings
from app.services.series import (
    IS_STAGED,
    Series,
    next_report_cell,
    pack_series,
    ticker_rows,
    unpack_series,
)
from tickcone import limits
from tickcone.arrays import Days, Mask, Vector
from tickcone.errors import TooLarge
from tickcone.prices.bars import Action, Bars
from tickcone.prices.identity import has_lapsed

# Each write pushes the training job back by this much, so that a burst trains once.
BURST_SECONDS = 1.5
# A list trains once, at its end. This only matters if the list is cancelled before that.
LIST_TRAINING_DELAY = 300
_ROWS_AT_ONCE = 20_000


class Written(NamedTuple):
    inserted: int
    updated: int


@dataclass(frozen=True)
class Changes:
    """How a ticker's new `bars` differ from its old ones."""

    bars: Bars
    differs: Mask
    removed: Days
    written: Written
    is_new: bool

    @classmethod
    def between(cls, old: Bars | None, bars: Bars) -> Self:
        old = old or Bars.empty()
        at = np.searchsorted(bars.date, old.date).clip(max=len(bars) - 1)
        stays = bars.date[at] == old.date
        at = at[stays]
        was, now = old.values()[:, stays], bars.values()[:, at]
        differs = np.ones(len(bars), bool)
        differs[at] = ((was != now) & ~(np.isnan(was) & np.isnan(now))).any(axis=0)
        written = Written(len(bars) - len(at), int(differs[at].sum()))
        return cls(bars, differs, old.date[~stays], written, is_new=not len(old))

    @property
    def first_date(self) -> date | None:
        return min(
            [*self.bars.date[self.differs][:1].tolist(), *self.removed[:1].tolist()], default=None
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
    changes = Changes.between(old.bars if old else None, new.bars)
    await _write_rows(tx, new.symbol, changes, old.actions if old else [], new.actions)
    if is_changed(old, new, changes):
        summary = summary_of(old, new) | {"version": await new_version(tx)}
        packed = {"arrays": pack_series(new)}
        for table, values in ((tickers, summary), (packed_series, packed)):
            if old:
                await tx.execute(update(table).filter_by(ticker=new.symbol), values)
            else:
                await tx.execute(insert(table), {"ticker": new.symbol, **values})
        before = (old.bars, old.actions) if old else (Bars.empty(), [])
        await _tell(tx, new.symbol, before, (new.bars, new.actions))
    return changes.written


async def settle(tx: AsyncConnection, symbol: str) -> None:
    """If an import staged the ticker's series, brings its rows, grades and alerts up to that."""
    both = (
        select(packed_series.c.arrays, staged_series.c.arrays, staged_series.c.import_id)
        .join_from(tickers, staged_series, IS_STAGED)
        .join(packed_series, packed_series.c.ticker == tickers.c.ticker)
    )
    if not (row := (await tx.execute(both.where(tickers.c.ticker == symbol))).first()):
        return
    (before, old_actions), (bars, new_actions) = map(unpack_series, row[:2])
    await _write_rows(tx, symbol, Changes.between(before, bars), old_actions, new_actions)
    await tx.execute(update(packed_series).filter_by(ticker=symbol), {"arrays": row[1]})
    await tx.execute(update(tickers).filter_by(ticker=symbol), {"staged_in": None})
    await tx.execute(delete(staged_series).filter_by(ticker=symbol, import_id=row.import_id))
    await _tell(tx, symbol, (before, old_actions), (bars, new_actions))


async def _tell(tx: AsyncConnection, symbol: str, old: Stored, new: Stored) -> None:
    """In the same transaction, so that a crossing is neither lost nor told twice."""
    await note_arrival(tx, symbol, old, new)
    await check_alerts(tx, symbol, *old)


def is_changed(old: Series | None, new: Series, changes: Changes) -> bool:
    return (
        not old
        or changes.first_date is not None
        or list(new.actions) != list(old.actions)
        or (new.payouts_known, new.payouts_presumed) != (old.payouts_known, old.payouts_presumed)
        or _labels(old) != _labels(new)
    )


async def _write_rows(
    tx: AsyncConnection,
    symbol: str,
    changes: Changes,
    old_actions: Sequence[Action],
    new_actions: Sequence[Action],
) -> None:
    await _write_bars(tx, symbol, changes.bars[changes.differs])
    for first in range(0, len(changes.removed), _ROWS_AT_ONCE):
        days = changes.removed[first : first + _ROWS_AT_ONCE].tolist()
        await tx.execute(delete(stocks).filter_by(ticker=symbol).where(stocks.c.date.in_(days)))
    if changes.first_date:
        await grade(tx, symbol, changes.bars, changes.first_date, is_new=changes.is_new)
    await anchor_holdings(tx, symbol, changes.bars, new_actions)
    if list(new_actions) != list(old_actions):
        await tx.execute(delete(actions).filter_by(ticker=symbol))
        if new_actions:
            rows = [{"ticker": symbol, **action._asdict()} for action in new_actions]
            await tx.execute(insert(actions), rows)


async def _write_bars(tx: AsyncConnection, symbol: str, bars: Bars) -> None:
    # Tuples sent straight to the driver are several times as fast as bound dictionaries.
    marks = ", ".join(["?" if tx.dialect.name == "sqlite" else "%s"] * 7)
    statement = (
        "REPLACE INTO stocks (ticker, date, open_price, high_price, low_price, close_price, volume)"
        f" VALUES ({marks})"
    )
    for first in range(0, len(bars), _ROWS_AT_ONCE):
        part = bars[first : first + _ROWS_AT_ONCE]
        days = np.datetime_as_string(part.date).tolist()
        rows = zip([symbol] * len(part), days, *plain_columns(part), strict=True)
        await tx.exec_driver_sql(statement, list(rows))


def plain_columns(bars: Bars) -> list[list[Any]]:
    """Open, high, low, close and volume as Python numbers, with None where one is missing."""
    prices = [_plain(column, float) for column in (bars.open, bars.high, bars.low, bars.close)]
    return [*prices, _plain(bars.volume, np.int64)]


def _plain(column: Vector, kind: type) -> list[Any]:
    missing = np.isnan(column)
    numbers: list[Any] = np.where(missing, 0, column).astype(kind).tolist()
    for row in np.flatnonzero(missing).tolist():
        numbers[row] = None
    return numbers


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
