"""How two series differ, and the rows of `stocks` and `actions` that change with that."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple, Self

import numpy as np
from sqlalchemy import delete, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import actions, stocks
from app.services.news.arrivals import Stored
from app.services.series import Series
from tickcone.arrays import Vector
from tickcone.prices.bars import Bars

_ROWS_AT_ONCE = 20_000


class Written(NamedTuple):
    inserted: int
    updated: int


class Changes:
    def __init__(self, symbol: str, old: Stored, new: Stored) -> None:
        self.symbol, self.old, self.new = symbol, old, new
        before, bars = old[0], new[0]
        at = np.searchsorted(bars.date, before.date).clip(max=len(bars) - 1)
        stays = bars.date[at] == before.date
        at = at[stays]
        was, now = before.values()[:, stays], bars.values()[:, at]
        differs = np.ones(len(bars), bool)
        differs[at] = ((was != now) & ~(np.isnan(was) & np.isnan(now))).any(axis=0)
        self.bars, self.removed = bars[differs], before.date[~stays]
        self.written = Written(len(bars) - len(at), int(differs[at].sum()))

    @classmethod
    def of(cls, old: Series | None, new: Series) -> Self:
        before = (old.bars, old.actions) if old else (Bars.empty(), [])
        return cls(new.symbol, before, (new.bars, new.actions))

    @property
    def first_date(self) -> date | None:
        return min([*self.bars.date[:1].tolist(), *self.removed[:1].tolist()], default=None)


async def write_rows(tx: AsyncConnection, changed: Sequence[Changes]) -> None:
    await _write_bars(tx, changed)
    for one in changed:
        for first in range(0, len(one.removed), _ROWS_AT_ONCE):
            gone = stocks.c.date.in_(one.removed[first : first + _ROWS_AT_ONCE].tolist())
            await tx.execute(delete(stocks).filter_by(ticker=one.symbol).where(gone))
    if anew := {one.symbol: one.new[1] for one in changed if list(one.new[1]) != list(one.old[1])}:
        await tx.execute(delete(actions).where(actions.c.ticker.in_(anew)))
        if rows := [{"ticker": name, **one._asdict()} for name in anew for one in anew[name]]:
            await tx.execute(insert(actions), rows)


async def _write_bars(tx: AsyncConnection, changed: Sequence[Changes]) -> None:
    # Tuples sent straight to the driver are several times as fast as bound dictionaries.
    marks = ", ".join(["?" if tx.dialect.name == "sqlite" else "%s"] * 7)
    statement = (
        "REPLACE INTO stocks (ticker, date, open_price, high_price, low_price, close_price, volume)"
        f" VALUES ({marks})"
    )
    rows: list[tuple[Any, ...]] = []
    for one in changed:
        days = np.datetime_as_string(one.bars.date).tolist()
        rows += zip([one.symbol] * len(days), days, *plain_columns(one.bars), strict=True)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        await tx.exec_driver_sql(statement, rows[first : first + _ROWS_AT_ONCE])


def plain_columns(bars: Bars) -> list[list[Any]]:
    """Open, high, low, close and volume as Python numbers, with None where one is missing."""
    prices = [_plain(column, float) for column in (bars.open, bars.high, bars.low, bars.close)]
    return [*prices, _plain(bars.volume, np.int64)]


def _plain(column: Vector, kind: type) -> list[Any]:
    missing = np.isnan(column)
    if missing.all():
        return [None] * len(column)
    numbers: list[Any] = np.where(missing, 0, column).astype(kind).tolist()
    for row in np.flatnonzero(missing).tolist():
        numbers[row] = None
    return numbers
