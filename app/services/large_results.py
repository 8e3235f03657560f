"""Stores a job's result that has a row for each of many tickers, in short transactions.

Those rows are written first, under a reserved id that nothing reads until its own row exists.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, Table, delete, exists, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.tables import backtest_rows, backtests, jobs, models, tickers, validations
from app.schemas.model_names import ON_DEMAND
from app.services.context import Context
from app.services.jobs.attempt import Attempt

Row = Mapping[str, Any]
_ROWS_AT_ONCE = 20


class Result(NamedTuple):
    table: Table
    owner: Column[int]  # of the rows by ticker
    job_kinds: Sequence[str]


MODEL = Result(models, validations.c.model_id, ["train", *ON_DEMAND])
BACKTEST = Result(backtests, backtest_rows.c.backtest_id, ["backtest"])


async def write_ahead(
    ctx: Context, attempt: Attempt, kind: Result, row: Row, by_ticker: Sequence[Row]
) -> int | None:
    """The id to give `write_rest`. With few tickers there is none, and nothing is written yet."""
    if len(by_ticker) <= _ROWS_AT_ONCE:
        return None
    async with ctx.db.write() as tx:  # Neither database hands out an id twice.
        reserved = (await tx.execute(insert(kind.table), row)).lastrowid
        await tx.execute(delete(kind.table).filter_by(id=reserved))

    async def write_some(tx: AsyncConnection, rows: Sequence[Row]) -> None:
        await attempt.confirm(tx)
        await _write_tracked(tx, kind, reserved, rows)

    await ctx.db.write_each(_in_groups(by_ticker), write_some)
    return reserved


async def write_rest(
    tx: AsyncConnection, kind: Result, row: Row, by_ticker: Sequence[Row], reserved: int | None
) -> int:
    result_id = (await tx.execute(insert(kind.table), {"id": reserved, **row})).lastrowid
    if not reserved:
        await _write_tracked(tx, kind, result_id, by_ticker)
    return result_id


async def drop_ownerless(ctx: Context, attempt: Attempt, kind: Result) -> None:
    """Rows of results that were pruned or never finished, unless another job may yet claim them."""
    rows = kind.owner.table
    ownerless = kind.owner.not_in(select(kind.table.c.id)) & ~exists().where(
        jobs.c.state == "running", jobs.c.kind.in_(kind.job_kinds), jobs.c.id != attempt.job_id
    )

    async def drop_some(tx: AsyncConnection, symbols: Sequence[str]) -> None:
        these = kind.owner.in_(owners) & rows.c.ticker.in_(symbols)
        await tx.execute(delete(rows).where(these, ownerless))

    found = await ctx.db.rows(select(kind.owner, rows.c.ticker).where(ownerless))
    owners = {owner for owner, _ in found}
    await ctx.db.write_each(_in_groups(sorted({symbol for _, symbol in found})), drop_some)


async def _write_tracked(
    tx: AsyncConnection, kind: Result, owner: int, rows: Sequence[Row]
) -> None:
    named = tickers.c.ticker.in_([row["ticker"] for row in rows])
    tracked = set(await tx.scalars(select(tickers.c.ticker).where(named)))
    if kept := [{kind.owner.name: owner, **row} for row in rows if row["ticker"] in tracked]:
        await tx.execute(insert(kind.owner.table), kept)


def _in_groups(items: Sequence[Any]) -> list[Sequence[Any]]:
    return [items[first : first + _ROWS_AT_ONCE] for first in range(0, len(items), _ROWS_AT_ONCE)]
