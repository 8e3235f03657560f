"""Copies one database into another, of either kind."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from sqlalchemy import (
    URL,
    Column,
    Integer,
    MetaData,
    Table,
    delete,
    func,
    insert,
    inspect,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.engines import connect
from app.db.faults import outages_reported
from app.db.migrate import UNFINISHED_COPY, is_unfinished_copy, migrate, opened
from app.db.tables import Blob, metadata, nights, state
from tickcone.errors import Conflict, NotFound

KeyOrigin = Literal["source", "target", "none"]  # whose generated key the copy takes
Progress = Callable[[str, int], None]
_MARK = Table(UNFINISHED_COPY, MetaData(), Column("id", Integer, primary_key=True))


async def copy_database(source: URL, target: URL, copied: Progress) -> KeyOrigin:
    """The source can stay in use. The copy comes to exist whole, or not at all."""
    if (file := _file_of(source)) and not _has_content(file):
        raise NotFound(f"There is no database at {file}. Check TICKCONE_DATABASE_URL.")
    await migrate(source)
    if (file := _file_of(target)) and not _has_content(file):
        with _named_when_whole(file) as partial:
            return await _copy(source, target.set(database=str(partial)), copied)
    return await _copy(source, target, copied)


def _file_of(url: URL) -> Path | None:
    return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None


def _has_content(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


@contextmanager
def _named_when_whole(file: Path) -> Iterator[Path]:
    partial = file.with_name(f".{file.name}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        for leftover in ("-wal", "-shm"):  # of an earlier file, which SQLite would apply to this
            Path(f"{file}{leftover}").unlink(missing_ok=True)
        partial.replace(file)
    finally:
        for ending in ("", "-wal", "-shm", "-journal"):
            with suppress(OSError):
                Path(f"{partial}{ending}").unlink()


async def _copy(source: URL, target: URL, copied: Progress) -> KeyOrigin:
    """Reads one snapshot and writes one transaction."""
    reader = connect(source, isolation="REPEATABLE READ", read_timeout=None)
    writer = connect(target, isolation=None, read_timeout=None)
    try:
        with outages_reported():
            await _prepare(target)
            async with reader.connect() as snapshot, writer.begin() as tx:
                if _file_of(source):
                    await snapshot.exec_driver_sql("BEGIN")
                key = await _copy_tables(snapshot, tx, copied)
            async with writer.begin() as tx:
                await tx.run_sync(_MARK.drop, checkfirst=True)
            if _file_of(target):
                # On closing, SQLite would pass over a disk too full for this in silence.
                async with writer.connect() as connection:
                    await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return key
    finally:
        await reader.dispose()
        await writer.dispose()


async def _prepare(target: URL) -> None:
    """MySQL can't roll back the making of tables, so a mark keeps them from passing for a copy."""
    async with opened(target) as connection:
        await _refuse_unless_empty(connection)  # before an earlier release's backup is migrated
        if not await connection.run_sync(lambda sync: inspect(sync).has_table(state.name)):
            await connection.run_sync(_MARK.create, checkfirst=True)
            await connection.execute(insert(_MARK))
            await connection.commit()
    await migrate(target, resuming_a_copy=True)


async def _refuse_unless_empty(target: AsyncConnection) -> None:
    present = set(await target.run_sync(lambda sync: inspect(sync).get_table_names()))
    present -= {state.name, nights.name}  # A server that merely started has written to these.
    for table in (table for table in metadata.sorted_tables if table.name in present):
        if await target.scalar(select(func.count()).select_from(table)):
            raise Conflict(f"The target already holds {table.name}. Copy into an empty database.")


async def _copy_tables(
    snapshot: AsyncConnection, tx: AsyncConnection, copied: Progress
) -> KeyOrigin:
    await tx.execute(update(state).values(revision=state.c.revision))  # keeps other writers out
    await _refuse_unless_empty(tx)
    own = (await tx.execute(select(state))).one()
    for table in metadata.sorted_tables:
        copied(table.name, await _copy_table(table, snapshot, tx))
    key = await tx.scalar(select(state.c.key_digest))
    # A server on the target must find that its cached answers are out of date.
    later = state.c.revision + own.revision + 1
    await tx.execute(update(state).values(revision=later, key_digest=key or own.key_digest))
    if await tx.run_sync(is_unfinished_copy):
        await tx.execute(delete(_MARK))
    return "source" if key else "target" if own.key_digest else "none"


async def _copy_table(table: Table, snapshot: AsyncConnection, tx: AsyncConnection) -> int:
    await tx.execute(delete(table))
    batch = 4 if any(column.type is Blob for column in table.c) else 5000
    count = 0
    async with snapshot.stream(select(table)) as result:
        async for rows in result.mappings().partitions(batch):
            await tx.execute(insert(table), [dict(row) for row in rows])
            count += len(rows)
    return count
