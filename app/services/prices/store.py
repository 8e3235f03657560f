"""Writes a ticker's series. Everything that changes bars comes through here."""

from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import actions, packed_series, state, tickers
from app.providers.interface import Download
from app.services.forecasting.grading import grade
from app.services.jobs.queue import enqueue
from app.services.series import Series, next_report_cell, pack_series
from tickcone import limits
from tickcone.arrays import Vector
from tickcone.errors import TooLarge
from tickcone.prices.bars import Bars

# Each write pushes the training job back by this much, so that a burst trains once.
BURST_SECONDS = 1.5
# A list trains once, at its end. This only matters if the list is cancelled before that.
LIST_TRAINING_DELAY = 300
_ROWS_AT_ONCE = 20_000


class Written(NamedTuple):
    inserted: int
    updated: int


async def queue_training(tx: AsyncConnection, delay: float = BURST_SECONDS) -> int:
    return await enqueue(tx, "train", {}, delay=delay)


async def check_room(tx: AsyncConnection) -> None:
    """Call it once new tickers are written; it undoes them if there are too many."""
    count = (await tx.execute(select(func.count()).select_from(tickers))).scalar_one()
    if count > limits.SYMBOLS:
        raise TooLarge(f"The watchlist holds at most {limits.SYMBOLS:,} tickers. Remove some.")


async def store(tx: AsyncConnection, old: Series | None, new: Series) -> Written:
    """`new` holds every date of `old`: no write removes a bar. The stored reports stay."""
    before, bars = old.bars if old else Bars.empty(), new.bars
    at = np.searchsorted(bars.date, before.date)
    was, now = before.values(), bars.values()[:, at]
    differs = np.ones(len(bars), bool)
    differs[at] = ((was != now) & ~(np.isnan(was) & np.isnan(now))).any(axis=0)
    await _write_bars(tx, new.symbol, bars[differs])
    if old and differs.any():
        await grade(tx, new.symbol, bars, bars.date[differs][0].item())

    actions_differ = list(new.actions) != list(old.actions if old else [])
    if actions_differ:
        await tx.execute(delete(actions).filter_by(ticker=new.symbol))
        if new.actions:
            rows = [{"ticker": new.symbol, **action._asdict()} for action in new.actions]
            await tx.execute(insert(actions), rows)
    if differs.any() or actions_differ or not old or _labels(old) != _labels(new):
        await _write_ticker(tx, old, new)
    return Written(len(bars) - len(before), int(differs[at].sum()))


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


async def _write_ticker(tx: AsyncConnection, old: Series | None, series: Series) -> None:
    bars = series.bars
    summary = {
        **_labels(series),
        "bars": len(bars),
        "first_date": bars.date[0].item(),
        "last_date": bars.date[-1].item(),
        "last_close": bars.close[-1].item(),
        "previous_close": bars.close[-2].item() if len(bars[-2:].since_last_hole()) > 1 else None,
        "next_report": next_report_cell(old.reports if old else (), series.last_date),
        "version": await tx.scalar(select(state.c.revision)),
    }
    packed = {"arrays": pack_series(bars, series.actions)}
    for table, values in ((tickers, summary), (packed_series, packed)):
        if old:
            await tx.execute(update(table).filter_by(ticker=series.symbol), values)
        else:
            await tx.execute(insert(table), {"ticker": series.symbol, **values})


async def show_error(tx: AsyncConnection, symbol: str, error: str | None) -> None:
    await tx.execute(update(tickers).filter_by(ticker=symbol).values(last_error=error))


async def describe_listing(tx: AsyncConnection, symbol: str, download: Download) -> None:
    """What it takes to ask for report dates. No answer holds it, so the version stays."""
    facts = {"is_company": download.is_company, "zone": download.zone}
    await tx.execute(update(tickers).filter_by(ticker=symbol), facts)
