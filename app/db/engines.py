"""How each kind of database is connected to."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import stamina
from sqlalchemy import URL, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from app.settings import Settings
from tickcone.errors import BadInput

# Far longer than any turn, for a disk that stalls or a migration.
WRITE_PATIENCE = 120
_DRIVERS = {"sqlite": "sqlite+aiosqlite", "mysql": "mysql+asyncmy"}


def configured_url(settings: Settings) -> URL:
    url = parse_url(settings.database_url.get_secret_value())
    if not (file := settings.database_password_file):
        return url
    try:
        return url.set(password=file.read_text().strip())
    except (OSError, UnicodeError) as error:
        raise BadInput(f"TICKCONE_DATABASE_PASSWORD_FILE can't be read: {error}.") from None


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
        (url.host or "").encode("idna")
    except (ArgumentError, KeyError, ValueError):
        url = None
    if url is None or not _is_plausible(url):
        raise BadInput(
            "The database URL must look like sqlite+aiosqlite:///FILE or "
            "mysql+asyncmy://USER:PASSWORD@HOST:PORT/NAME, with an @ in the password as %40."
        )
    if url.get_backend_name() == "sqlite":
        return url.set(database=os.path.expanduser(str(url.database)))  # noqa: PTH111 (it raises)
    return url


def _is_plausible(url: URL) -> bool:
    if url.database in (None, "", ":memory:") or "\0" in str(url.database):
        return False
    if url.get_backend_name() == "sqlite":
        return not (url.host or url.port or url.username)
    return "@" not in (url.host or "") and 0 <= (url.port or 0) < 2**16


def create_privately(file: Path) -> None:
    """Unless it exists. SQLite gives its `-wal` and `-shm` files the same permissions."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Never open one that exists: closing it would drop this process's SQLite locks.
        with suppress(FileExistsError):
            file.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise BadInput(f"The database's file can't be made: {error}. Check the URL.") from None


def connect(url: URL, *, isolation: str | None, read_timeout: int | None) -> AsyncEngine:
    options: dict[str, Any] = {
        "hide_parameters": True,
        "pool_size": 8,
        "skip_autocommit_rollback": True,
    }
    if url.get_backend_name() == "sqlite":
        create_privately(Path(str(url.database)))
        if isolation == "AUTOCOMMIT":
            options["isolation_level"] = isolation
        engine = create_async_engine(url, connect_args={"timeout": WRITE_PATIENCE}, **options)
        event.listen(engine.sync_engine, "connect", _prepare_sqlite)
        return engine
    arguments = {
        "charset": "utf8mb4",
        "connect_timeout": 3,
        # Without it a frozen server hangs even the pre-ping.
        "read_timeout": read_timeout,
        # A restarted server's login cache is cold, and then needs TLS or its public key.
        "allow_public_key_retrieval": True,
        "init_command": f"SET innodb_lock_wait_timeout = {WRITE_PATIENCE}",
    }
    return create_async_engine(
        url, connect_args=arguments, isolation_level=isolation, pool_pre_ping=True, **options
    )


def _prepare_sqlite(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    # Entering WAL ignores the busy timeout, so two first starts can collide.
    for attempt in stamina.retry_context(on=lambda error: "locked" in str(error), wait_max=0.5):
        with attempt:
            cursor.execute("PRAGMA journal_mode = WAL")
    cursor.execute("PRAGMA synchronous = FULL")
    cursor.execute(f"PRAGMA journal_size_limit = {2**26}")
    cursor.close()
