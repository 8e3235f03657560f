"""A ticker's stored bars, as arrays."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from typing import Any, Literal, cast

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import AnyRow
from app.db.tables import packed_series, staged_series, tickers
from app.schemas.tickers import FROM_FILE, Source
from app.services.callers import stop_if_caller_left
from app.services.context import Context
from tickcone.arrays import Matrix, NamedArrays
from tickcone.errors import NotFound
from tickcone.packing import pack, unpack
from tickcone.prices.bars import Action, Bars
from tickcone.prices.payouts import presumed_known
from tickcone.prices.periods import Periods
from tickcone.prices.reports import Report, next_report
from tickcone.prices.series import PriceSeries

_KINDS: tuple[Literal["dividend"], Literal["split"]] = ("dividend", "split")
IS_STAGED = (staged_series.c.ticker == tickers.c.ticker) & (
    staged_series.c.import_id == tickers.c.staged_in
)
_WITH_ARRAYS = (
    select(tickers, packed_series.c.reports)
    .add_columns(func.coalesce(staged_series.c.arrays, packed_series.c.arrays).label("arrays"))
    .join_from(tickers, packed_series, packed_series.c.ticker == tickers.c.ticker)
    .outerjoin(staged_series, IS_STAGED)
)
_EVERY_ROW = select(tickers).order_by(tickers.c.ticker)
_BATCH = 20


@dataclass(frozen=True)
class Series(PriceSeries):
    """`version` changes with the bars, actions or reports, and is never used twice for a symbol."""

    source: Source
    name: str | None
    currency: str | None
    version: int = 0
    _: KW_ONLY
    payouts_presumed: bool = False  # 0.1.0 didn't record `payouts_known`.
    removed: Bars = field(default_factory=Bars.empty)  # by the user


def unknown_ticker(symbol: str) -> NotFound:
    return NotFound(f"{symbol} is not tracked. Refresh it or import its prices first.")


async def ticker_rows(ctx: Context, symbols: Sequence[str] = ()) -> Sequence[AnyRow]:
    """Rows of `tickers` by symbol: all of them, or the given ones, which must exist."""
    if not symbols:
        return await _every_row(ctx)
    rows = await ctx.db.rows(_EVERY_ROW.where(tickers.c.ticker.in_(symbols)))
    if missing := set(symbols) - {row.ticker for row in rows}:
        raise unknown_ticker(min(missing))
    return rows


async def _every_row(ctx: Context) -> Sequence[AnyRow]:
    """One list for all callers, since there may be many and each row takes a kilobyte."""
    revision = await ctx.db.revision()
    as_of, rows = ctx.recall("tickers") or (None, ())
    if as_of != revision:
        rows = tuple(await ctx.db.shared_rows(_EVERY_ROW))
        ctx.remember("tickers", (revision, rows), 1000 * len(rows))
    return cast(Sequence[AnyRow], rows)


async def load_series(ctx: Context, symbol: str, *, keep: bool = True) -> Series:
    """Without `keep` it is not cached, as suits a job that visits each ticker once."""
    async for series in each_series(ctx, await ticker_rows(ctx, [symbol]), keep=keep):
        return series
    raise unknown_ticker(symbol)


async def each_series(
    ctx: Context, rows: Sequence[AnyRow], *, keep: bool = True
) -> AsyncIterator[Series]:
    """The series of these `ticker_rows`, a few in memory at a time, less any deleted meanwhile."""
    async for batch in series_batches(ctx, rows, keep=keep):
        for series in batch:
            yield series


async def series_batches(
    ctx: Context, rows: Sequence[AnyRow], *, keep: bool = True
) -> AsyncIterator[list[Series]]:
    for first in range(0, len(rows), _BATCH):
        stop_if_caller_left()
        batch = rows[first : first + _BATCH]
        found = {row.ticker: ctx.recall(("series", row.ticker, row.version)) for row in batch}
        if wanted := [symbol for symbol, series in found.items() if series is None]:
            query = _WITH_ARRAYS.where(tickers.c.ticker.in_(wanted))
            for row in await ctx.db.rows(query, versioned=True):
                found[row.ticker] = _from_row(row)
                # A sweep of a large watchlist would only push out what is worth keeping.
                if keep and len(rows) <= 5 * _BATCH:
                    key = ("series", row.ticker, row.version)
                    size = len(row.arrays) + 250 * len(row.reports or ()) + 2000
                    ctx.remember(key, found[row.ticker], size)
        yield list(filter(None, found.values()))


async def stored_version(tx: AsyncConnection, symbol: str) -> int | None:
    version: int | None = await tx.scalar(select(tickers.c.version).filter_by(ticker=symbol))
    return version


async def read_for_update(tx: AsyncConnection, symbol: str) -> Series | None:
    row = (await tx.execute(_WITH_ARRAYS.where(tickers.c.ticker == symbol))).first()
    return _from_row(row) if row else None


def pack_series(series: Series) -> bytes:
    events = [
        (np.datetime64(one.date).astype(int), _KINDS.index(one.kind), one.value)
        for one in series.actions
    ]
    arrays = {"bars": _as_table(series.bars), "actions": np.array(events, float).reshape(-1, 3)}
    if not series.payouts_presumed:
        arrays["payouts_known"] = np.array(series.payouts_known.edges, np.int64)
    if len(series.removed):
        arrays["removed"] = _as_table(series.removed)
    return pack(arrays)


def pack_reports(reports: Sequence[Report]) -> list[tuple[Any, ...]]:
    return [(day.toordinal(), *rest) for day, *rest in reports]


def unpack_reports(packed: Sequence[Sequence[Any]] | None) -> list[Report]:
    return [Report(date.fromordinal(day), *rest) for day, *rest in packed or ()]


def next_report_cell(reports: Sequence[Report], last_date: date) -> dict[str, Any] | None:
    """For `tickers.next_report`, which is written whenever either of these changes."""
    coming = next_report(reports, last_date)
    return coming._asdict() if coming else None


def report_in_cell(cell: dict[str, Any] | None) -> Report | None:
    return Report(**cell)._replace(date=date.fromisoformat(cell["date"])) if cell else None


def unpack_series(packed: bytes) -> tuple[Bars, list[Action]]:
    return _bars_and_actions(unpack(packed))


def _as_table(bars: Bars) -> Matrix:
    return np.vstack([bars.date.astype(np.int64), bars.values()])


def _as_bars(table: Matrix) -> Bars:
    table.flags.writeable = False  # It is shared through the cache.
    return Bars(table[0].astype("datetime64[D]"), *table[1:])


def _bars_and_actions(arrays: NamedArrays) -> tuple[Bars, list[Action]]:
    days, kinds, values = arrays["actions"].T
    names = [_KINDS[int(kind)] for kind in kinds]
    actions = list(map(Action, days.astype("datetime64[D]").tolist(), names, values.tolist()))
    return _as_bars(arrays["bars"]), actions


def _from_row(row: AnyRow) -> Series:
    arrays = unpack(row.arrays)
    bars, actions = _bars_and_actions(arrays)
    if presumed := "payouts_known" not in arrays:
        known = presumed_known(bars, actions, row.currency, from_feed=row.source != FROM_FILE)
    else:
        known = Periods(tuple(arrays["payouts_known"].tolist()))
    return Series(
        row.ticker,
        row.calendar,
        bars,
        actions,
        row.source,
        row.name,
        row.currency,
        row.version,
        reports=unpack_reports(row.reports),
        payouts_known=known,
        payouts_presumed=presumed,
        removed=_as_bars(arrays["removed"]) if "removed" in arrays else Bars.empty(),
    )
