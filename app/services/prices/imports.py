"""Importing price files. An import stores all of its file, or nothing."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.faults import DatabaseAway
from app.db.tables import tickers
from app.schemas.prices import Imported, ImportOptions, ImportReport
from app.schemas.tickers import FROM_FILE, SkippedLine, SkippedTicker
from app.services.context import Context
from app.services.prices.rows import Changes
from app.services.prices.staging import Stage
from app.services.prices.store import (
    BURST_SECONDS,
    LIST_TRAINING_DELAY,
    check_room,
    check_room_for,
    is_changed,
    queue_training,
    store,
)
from app.services.prices.uploads import apply_file
from app.services.reports.requests import queue_reports
from app.services.series import Series, each_series, read_for_update, ticker_rows
from tickcone.advice import Advice, Remedy, joined
from tickcone.errors import BadInput, Conflict
from tickcone.files.reader import FileSeries, read_price_file
from tickcone.files.ticker_list import refuse_a_list
from tickcone.prices.symbols import parse_symbol

_NAMED_ROWS = 100_000
# A file within both is stored in one transaction, and a larger one is staged.
_FEW_TICKERS, _FEW_ROWS = 5, 20_000


async def import_one(ctx: Context, symbol: str, data: bytes, options: ImportOptions) -> Imported:
    alone = options.model_copy(update={"skip_conflicts": False})
    report = await import_prices(ctx, data, alone, symbol=symbol)
    (imported,) = report.tickers
    imported.skipped = sorted(imported.skipped + report.skipped, key=lambda row: row.line)
    return imported


async def import_prices(
    ctx: Context,
    data: bytes,
    options: ImportOptions,
    *,
    symbol: str | None = None,
    if_unnamed: str | None = None,
) -> ImportReport:
    """All the file's tickers, or only `symbol`. One that names none goes by `if_unnamed`."""
    how = options.model_dump(include={"date_order", "decimal", "timezone", "encoding"})
    try:
        file = await asyncio.to_thread(read_price_file, data, symbol=symbol, **how)
    except BadInput:
        await asyncio.to_thread(refuse_a_list, data)
        raise
    unread = defaultdict(list)
    for row in file.skipped[:_NAMED_ROWS]:
        unread[row.symbol].append(SkippedLine(line=row.line, reason=row.reason))

    parts = {symbol or part.symbol or _symbol_from(if_unnamed): part for part in file.series}
    reports, conflicts = await _Import(ctx, parts, options).run()
    for report in reports:
        report.skipped += unread.pop(parts[report.ticker].symbol, [])
        report.skipped.sort(key=lambda row: row.line)
    if reports and (unnamed := len(file.skipped) - _NAMED_ROWS) > 0:
        reports[0].notes.append(f"{unnamed:,} further rows of the file were skipped as well.")
    rest = sorted((row for rows in unread.values() for row in rows), key=lambda row: row.line)
    return ImportReport(tickers=reports, skipped=rest, conflicts=conflicts)


class _Import:
    def __init__(self, ctx: Context, parts: dict[str, FileSeries], options: ImportOptions) -> None:
        self._ctx, self._parts, self._options = ctx, parts, options
        self._reports: dict[str, Imported] = {}
        self._conflicts: dict[str, str] = {}
        self._is_new: dict[str, bool] = {}  # of the tickers that have a bar to store

    async def run(self) -> tuple[list[Imported], list[SkippedTicker]]:
        ctx, stage = self._ctx, Stage(self._ctx)
        rows = sum(len(part.bars) for part in self._parts.values())
        is_large = len(self._parts) > 1 and (len(self._parts) > _FEW_TICKERS or rows > _FEW_ROWS)
        try:
            if is_large:
                await self._fill(stage)
            async with ctx.db.write() as tx:
                for symbol in await stage.adopt(tx) if is_large else self._parts:
                    await self._store(tx, symbol)
                # Training waits for a staged import's rows, and doesn't compete with them.
                await self._conclude(tx, LIST_TRAINING_DELAY if is_large else BURST_SECONDS)
        finally:
            # Whether or not the file is stored, a worker can finish this.
            with suppress(DatabaseAway):
                await stage.clear()
        if is_large and self._has_new_bars():
            with suppress(DatabaseAway):
                async with ctx.db.write() as tx:
                    await queue_training(tx)
        return (
            [self._reports[symbol] for symbol in self._parts if symbol not in self._conflicts],
            [
                SkippedTicker(ticker=name, reason=why)
                for name, why in sorted(self._conflicts.items())
            ],
        )

    async def _fill(self, stage: Stage) -> None:
        await check_room_for(self._ctx, self._parts)
        tracked = [row for row in await ticker_rows(self._ctx) if row.ticker in self._parts]
        async for stored in each_series(self._ctx, tracked, keep=False):
            await self._stage(stage, stored.symbol, stored)
        self._refuse_conflicts()
        done = self._reports.keys() | self._conflicts.keys()
        for symbol in [symbol for symbol in self._parts if symbol not in done]:
            await self._stage(stage, symbol, None)
        await stage.flush()

    async def _stage(self, stage: Stage, symbol: str, stored: Series | None) -> None:
        if series := await self._apply(symbol, stored):
            changes, report = Changes.of(stored, series), self._reports[symbol]
            report.inserted, report.updated = changes.written
            if is_changed(stored, series, changes):
                await stage.add(stored, series)

    async def _store(self, tx: AsyncConnection, symbol: str) -> None:
        stored = await read_for_update(tx, symbol)
        if series := await self._apply(symbol, stored):
            report = self._reports[symbol]
            report.inserted, report.updated = await store(tx, stored, series)

    async def _apply(self, symbol: str, stored: Series | None) -> Series | None:
        try:
            series, self._reports[symbol] = await asyncio.to_thread(
                apply_file, symbol, stored, self._parts[symbol], self._options, self._ctx.now()
            )
        except Conflict as conflict:
            self._conflicts[symbol] = str(conflict)
            return None
        if series:
            self._is_new[symbol] = not stored
        return series

    def _refuse_conflicts(self) -> None:
        if not self._conflicts or self._options.skip_conflicts:
            return
        symbols = sorted(self._conflicts)
        message = self._conflicts[symbols[0]]
        if len(symbols) < len(self._parts):
            message = joined(message, Remedy("import only the others", {"skip_conflicts": True}))
        if len(self._parts) > 1:
            message = joined(
                f"Stored prices would change for {len(symbols):,} of the file's "
                f"{len(self._parts):,} tickers: {', '.join(symbols)}.",
                message,
            )
        raise Conflict(message)

    async def _conclude(self, tx: AsyncConnection, training_delay: float) -> None:
        self._refuse_conflicts()
        if not self._is_new and not self._conflicts:
            first = self._reports[next(iter(self._parts))].skipped[0]
            raise BadInput(
                joined(f"No row of the file can be stored. Line {first.line}:", first.reason)
            )
        await check_room(tx)
        failed = (
            update(tickers).filter_by(source=FROM_FILE).where(tickers.c.last_error.is_not(None))
        )
        await tx.execute(failed.where(tickers.c.ticker.in_(self._reports)).values(last_error=None))
        if self._has_new_bars():
            await queue_training(tx, training_delay)
        if self._ctx.settings.sec_contact:  # A file's ticker has no provider to ask.
            await queue_reports(self._ctx, tx, [name for name, new in self._is_new.items() if new])

    def _has_new_bars(self) -> bool:
        return any(report.inserted or report.updated for report in self._reports.values())


def _symbol_from(file_name: str | None) -> str:
    try:
        return parse_symbol(file_name or "")
    except BadInput:
        cause = "The file doesn't say whose prices it holds, as a ticker column would."
        naming = Remedy("name the ticker", {"ticker": None}, "POST /tickers/{sym}/prices")
        raise BadInput(Advice("no_ticker", cause, naming)) from None
