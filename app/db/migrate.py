"""Brings a database to the current schema, from a checkout or an installed wheel."""

from pathlib import Path

from sqlalchemy import URL, Connection, inspect, text
from sqlalchemy.exc import DatabaseError

from app.db.database import outages_reported
from app.db.engines import connect
from tickcone.errors import Conflict, Unavailable

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "_migrations"
SCRIPTS = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "migrations"


async def migrate(url: URL) -> None:
    engine = connect(url, isolation=None, read_timeout=None)
    try:
        with outages_reported():
            async with engine.connect() as connection:
                await connection.run_sync(_upgrade)
    except DatabaseError as error:
        raise Conflict(f"The database can't be opened ({error.orig}). Check its URL.") from error
    finally:
        await engine.dispose()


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
