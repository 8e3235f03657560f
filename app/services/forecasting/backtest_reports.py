"""Reading stored backtests."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from itertools import repeat
from typing import Any

import orjson
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import backtest_rows, backtests
from app.schemas.backtests import OF_A_PORTFOLIO, Backtest, BacktestRow, Backtests, BacktestSummary
from app.schemas.common import WatchlistQuery
from app.schemas.csv_text import csv_lines
from app.schemas.track_record import RecordQuery
from app.services.context import Context
from app.services.missing import not_stored
from tickcone.errors import NotFound
from tickcone.evaluation.backtest import row_columns
from tickcone.packing import unpack
from tickcone.prices.bars import period_slice

_COLUMNS = list(BacktestRow.model_fields)
_SUMMARY = select(backtests.c.id, backtests.c.created_at, backtests.c.request)


async def list_backtests(ctx: Context, request: WatchlistQuery) -> Backtests:
    found = [
        BacktestSummary(id=row.id, created_at=row.created_at, **row.request)
        for row in await ctx.db.rows(_SUMMARY.order_by(backtests.c.id.desc()))
        if not request.tickers or set(request.tickers) & set(row.request["tickers"])
    ]
    return Backtests(backtests=found)


async def describe_backtest(ctx: Context, backtest_id: int, request: WatchlistQuery) -> Backtest:
    if not (row := await ctx.db.row(select(backtests).filter_by(id=backtest_id))):
        raise not_stored(f"There is no backtest {backtest_id}.", "GET /backtests")
    report = Backtest(id=row.id, created_at=row.created_at, **row.request, **row.report)
    if wanted := set(request.tickers):
        if missing := wanted - set(report.tickers):
            raise NotFound(f"{min(missing)} is not in backtest {backtest_id}. See its tickers.")
        report.scores = [score for score in report.scores if score.ticker in wanted]
    return report


async def forget_scores(tx: AsyncConnection, symbol: str) -> None:
    """For a ticker that is being removed. Pooled scores stay as they were measured."""
    for row in (await tx.execute(_SUMMARY)).all():
        if symbol in row.request["tickers"]:
            (stored,) = await tx.scalars(select(backtests.c.report).filter_by(id=row.id))
            stored["scores"] = [score for score in stored["scores"] if score["ticker"] != symbol]
            stored["notes"].append(f"{symbol} was removed later; the pooled scores include it.")
            row.request["tickers"].remove(symbol)
            await tx.execute(
                update(backtests).filter_by(id=row.id).values(request=row.request, report=stored)
            )


async def rows_text(
    ctx: Context, backtest_id: int, request: RecordQuery, *, as_csv: bool
) -> AsyncIterator[bytes]:
    """The rows as CSV or JSON, one ticker at a time, since there may be millions."""
    # Looked up first, since an error can't be answered once the stream has begun.
    return _stream(ctx, await describe_backtest(ctx, backtest_id, request), request, as_csv)


async def _stream(
    ctx: Context, backtest: Backtest, request: RecordQuery, as_csv: bool
) -> AsyncIterator[bytes]:
    separator = b""

    def text(symbol: str, packed: bytes) -> bytes:
        rows = _rows(symbol, packed, backtest.horizons, request)
        if not as_csv:
            return orjson.dumps([dict(zip(_COLUMNS, row, strict=True)) for row in rows])[1:-1]
        # orjson writes floats ten times as fast as the csv module, and no cell here needs quotes.
        lines = orjson.dumps(rows)[2:-2].replace(b"],[", b"\r\n").replace(b",null", b",")
        return lines and lines.replace(b'"', b"") + b"\r\n"

    yield csv_lines([_COLUMNS]).encode() if as_csv else b'{"rows":['
    for symbol in [OF_A_PORTFOLIO] if backtest.portfolio else request.tickers or backtest.tickers:
        query = select(backtest_rows.c.arrays).filter_by(backtest_id=backtest.id, ticker=symbol)
        row = await ctx.db.row(query)
        if row and (
            part := await asyncio.to_thread(text, backtest.portfolio or symbol, row.arrays)
        ):
            yield separator + part
            separator = b"" if as_csv else b","
    if not as_csv:
        yield b"]}"


def _rows(
    symbol: str, packed: bytes, horizons: list[int], period: RecordQuery
) -> list[Sequence[Any]]:
    arrays = unpack(packed)
    rows = period_slice(arrays["origins"], period.start, period.end)
    columns = row_columns(arrays, horizons, rows)
    return list(zip(repeat(symbol), *(column.tolist() for column in columns.values())))
