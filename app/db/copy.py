"""Copies one database into another, of either kind."""

from asyncio import to_thread
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import URL, Table, delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.database import outages_reported
from app.db.engines import connect
from app.db.migrate import migrate
from app.db.tables import Blob, metadata, nights, state
from tickcone.errors import Conflict, NotFound


async def copy_database(source: URL, target: URL, copied: Callable[[str, int], None]) -> None:
    """Reads one snapshot and writes one transaction, so the source can stay in use."""
    if source.get_backend_name() == "sqlite" and not await to_thread(
        Path(str(source.database)).exists
    ):
        raise NotFound(f"There is no database at {source.database}. Check TICKCONE_DATABASE_URL.")
    await migrate(source)
    await migrate(target)
    reader = connect(source, isolation="REPEATABLE READ", read_timeout=None)
    writer = connect(target, isolation=None, read_timeout=None)
    try:
        with outages_reported():
            async with reader.connect() as snapshot, writer.begin() as tx:
                await _require_empty(tx)
                if source.get_backend_name() == "sqlite":
                    await snapshot.exec_driver_sql("BEGIN")
                for table in metadata.sorted_tables:
                    copied(table.name, await _copy_table(table, snapshot, tx))
    finally:
        await reader.dispose()
        await writer.dispose()


async def _require_empty(tx: AsyncConnection) -> None:
    # A server that merely started has written to these two.
    for table in (table for table in metadata.sorted_tables if table not in (state, nights)):
        if await tx.scalar(select(func.count()).select_from(table)):
            raise Conflict(f"The target already holds {table.name}. Copy into an empty database.")


async def _copy_table(table: Table, snapshot: AsyncConnection, tx: AsyncConnection) -> int:
    await tx.execute(delete(table))
    batch = 4 if any(column.type is Blob for column in table.c) else 5000
    count = 0
    async with snapshot.stream(select(table)) as result:
        async for rows in result.mappings().partitions(batch):
            await tx.execute(insert(table), [dict(row) for row in rows])
            count += len(rows)
    return count
