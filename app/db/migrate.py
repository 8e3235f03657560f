"""Brings a database to the current schema, from a checkout or an installed wheel."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, inspect, text
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.engines import connect
from app.db.faults import outages_reported
from tickcone.errors import BadInput, Conflict, Unavailable

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "_migrations"
SCRIPTS = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "migrations"
UNFINISHED_COPY = "unfinished_copy"  # a table that has a row while a copy into this database runs


@asynccontextmanager
async def opened(url: URL) -> AsyncIterator[AsyncConnection]:
    """A first connection, which is where a bad address shows."""
    async with AsyncExitStack() as stack:
        stack.enter_context(outages_reported())
        try:
            engine = connect(url, isolation=None, read_timeout=None)
            stack.push_async_callback(engine.dispose)
            connection = await stack.enter_async_context(engine.connect())
        except (TypeError, ValueError, FileNotFoundError) as error:
            raise BadInput(f"The driver refused the database URL's options: {error}.") from None
        yield connection


async def migrate(url: URL, *, resuming_a_copy: bool = False) -> None:
    async with opened(url) as connection:
        if not resuming_a_copy and await connection.run_sync(is_unfinished_copy):
            raise Conflict(
                "This database is a copy that failed or is still running. "
                "Run `tickcone copy-database` into it again, or drop it."
            )
        await connection.run_sync(_upgrade)


def is_unfinished_copy(connection: Connection) -> bool:
    return inspect(connection).has_table(UNFINISHED_COPY) and bool(
        connection.scalar(text(f"SELECT COUNT(*) FROM {UNFINISHED_COPY}"))
    )


def _upgrade(connection: Connection) -> None:
    # Scripts are named after their revision, which spares most starts the import of Alembic.
    known = sorted(script.name[:4] for script in (SCRIPTS / "versions").glob("[0-9]*.py"))
    current = _current_revision(connection)
    if current == known[-1]:
        return
    if current and current not in known:
        raise Conflict(f"A newer tickcone wrote this database (schema {current}). Upgrade.")

    from alembic import command
    from alembic.config import Config

    connection.rollback()
    _keep_others_out(connection)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, "head")
    connection.commit()


def _current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _keep_others_out(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    elif not connection.scalar(text("SELECT GET_LOCK('tickcone migration', 600)")):
        raise Unavailable("Another process has been migrating for ten minutes. Check on it.")
