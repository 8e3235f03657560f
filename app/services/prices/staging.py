"""Lets a large import be all or nothing, and yet never hold up other writers.

Its series are staged in many short transactions, where nothing reads them. One more adopts them
all by pointing their tickers at them. Their rows in `stocks` and their grades then follow.
"""

import secrets
from collections import defaultdict
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, insert, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import new_version
from app.db.tables import packed_series, staged_series, tickers
from app.services.context import Context, wall_clock
from app.services.prices.store import settle, summary_of
from app.services.series import IS_STAGED, Series, pack_series
from tickcone.limits import MIB
from tickcone.prices.bars import Bars

_BYTES_AT_ONCE = 8 * MIB
_BARS_AT_ONCE, _BARS_A_TICKER = 10_000, 100  # The second is what a ticker costs besides its bars.
_ABANDONED_AFTER = timedelta(hours=1)
_NO_BARS = pack_series(Series("", "", Bars.empty(), [], "", None, None))


class _Staged(NamedTuple):
    made_from: int | None  # the stored series' version
    summary: dict[str, Any]


class Stage:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._id = ctx, secrets.randbits(63)
        self._staged: dict[str, _Staged] = {}
        self._unwritten: list[dict[str, Any]] = []
        self._unwritten_bytes = 0

    async def add(self, old: Series | None, new: Series) -> None:
        self._staged[new.symbol] = _Staged(old.version if old else None, summary_of(old, new))
        arrays = pack_series(new)
        key = {"ticker": new.symbol, "import_id": self._id}
        self._unwritten.append(key | {"staged_at": wall_clock(), "arrays": arrays})
        self._unwritten_bytes += len(arrays)
        if self._unwritten_bytes > _BYTES_AT_ONCE:
            await self.flush()

    async def flush(self) -> None:
        rows, self._unwritten, self._unwritten_bytes = self._unwritten, [], 0
        if rows:
            async with self._ctx.db.write() as tx:
                await tx.execute(insert(staged_series), rows)

    async def adopt(self, tx: AsyncConnection) -> set[str]:
        """Returns those that it left out, since another writer changed them in the meantime."""
        if not self._staged:
            return set()
        still_staged = (
            select(staged_series.c.ticker.label("symbol"), tickers)
            .outerjoin_from(staged_series, tickers, tickers.c.ticker == staged_series.c.ticker)
            .where(staged_series.c.import_id == self._id)
        )
        pointer = {"version": await new_version(tx), "staged_in": self._id}
        rows, added = {}, []
        for symbol, *cells in await tx.execute(still_staged):
            row, staged = dict(zip(tickers.c.keys(), cells, strict=True)), self._staged[symbol]
            if row["version"] == staged.made_from:
                rows[symbol] = row | staged.summary | pointer | {"ticker": symbol}
                added += [] if row["ticker"] else [{"ticker": symbol, "arrays": _NO_BARS}]
        if rows:  # MySQL's driver sends many inserts at once, but updates one by one.
            await tx.execute(delete(tickers).where(tickers.c.ticker.in_(rows)))
            await tx.execute(insert(tickers), list(rows.values()))
        if added:
            await tx.execute(insert(packed_series), added)
        return self._staged.keys() - rows.keys()

    async def clear(self) -> None:
        """Settles what was adopted, and drops the rest."""
        if self._staged:
            await _clear(self._ctx, staged_series.c.import_id == self._id)


async def clear_after_crashes(ctx: Context) -> None:
    abandoned = staged_series.c.staged_at < wall_clock() - _ABANDONED_AFTER
    await _clear(ctx, IS_STAGED | abandoned)


async def _clear(ctx: Context, which: ColumnElement[bool]) -> None:
    query = (
        select(*staged_series.c["ticker", "import_id"], tickers.c.bars)
        .outerjoin_from(staged_series, tickers, tickers.c.ticker == staged_series.c.ticker)
        .where(which)
    )
    groups: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    so_far = 0
    for symbol, import_id, bars in await ctx.db.rows(query.order_by(staged_series.c.ticker)):
        groups[so_far // _BARS_AT_ONCE].append((symbol, import_id))
        so_far += (bars or 0) + _BARS_A_TICKER

    async def clear_group(tx: AsyncConnection, keys: list[tuple[str, int]]) -> None:
        symbols = [symbol for symbol, _ in keys]
        await settle(tx, *symbols)
        never_adopted = tuple_(*staged_series.c["ticker", "import_id"]).in_(keys)
        await tx.execute(
            delete(staged_series).where(staged_series.c.ticker.in_(symbols), never_adopted)
        )

    await ctx.db.write_each(groups.values(), clear_group)
