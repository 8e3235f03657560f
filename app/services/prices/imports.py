"""Importing price files. An import is one transaction: all of it, or nothing."""

import asyncio
from collections import defaultdict

from app.schemas.prices import Imported, ImportOptions, ImportReport
from app.schemas.tickers import FROM_FILE, SkippedLine
from app.services.context import Context
from app.services.prices.store import check_room, queue_training, show_error, store
from app.services.prices.uploads import apply_file
from app.services.reports.requests import queue_reports
from app.services.series import read_for_update
from tickcone.errors import BadInput
from tickcone.files.reader import read_price_file
from tickcone.prices.symbols import parse_symbol

_NAMED_ROWS = 100_000


async def import_one(ctx: Context, symbol: str, data: bytes, options: ImportOptions) -> Imported:
    report = await import_prices(ctx, data, options, symbol=symbol)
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
    file = await asyncio.to_thread(read_price_file, data, symbol=symbol, **how)
    unread = defaultdict(list)
    for row in file.skipped[:_NAMED_ROWS]:
        unread[row.symbol].append(SkippedLine(line=row.line, reason=row.reason))

    reports, added, stored_any = [], [], False
    async with ctx.db.write() as tx:
        for part in file.series:
            name = symbol or part.symbol or _symbol_from(if_unnamed)
            stored = await read_for_update(tx, name)
            series, report = await asyncio.to_thread(
                apply_file, name, stored, part, options, ctx.now()
            )
            if series:
                stored_any = True
                report.inserted, report.updated = await store(tx, stored, series)
                added += [] if stored else [name]
            if stored and stored.source == FROM_FILE:
                await show_error(tx, name, None)
            report.skipped += unread.pop(part.symbol, [])
            report.skipped.sort(key=lambda row: row.line)
            reports.append(report)
        if not stored_any:
            first = reports[0].skipped[0]
            raise BadInput(f"No row of the file can be stored. Line {first.line}: {first.reason}")
        await check_room(tx)
        if any(report.inserted or report.updated for report in reports):
            await queue_training(tx)
        if ctx.settings.sec_contact:  # A file's ticker has no provider to ask.
            await queue_reports(ctx, tx, added)
    if (unnamed := len(file.skipped) - _NAMED_ROWS) > 0:
        reports[0].notes.append(f"{unnamed:,} further rows of the file were skipped as well.")
    rest = sorted((row for rows in unread.values() for row in rows), key=lambda row: row.line)
    return ImportReport(tickers=reports, skipped=rest)


def _symbol_from(file_name: str | None) -> str:
    try:
        return parse_symbol(file_name or "")
    except BadInput:
        raise BadInput(
            "The file doesn't say whose prices it holds. Add a ticker column, or name the ticker: "
            "POST /tickers/{sym}/prices, or --ticker."
        ) from None
