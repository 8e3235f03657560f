"""Reads, writes, and the revision that tells a cached answer from a stale one."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from sqlalchemy import URL, Executable, Row, exc, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.engines import WRITE_PATIENCE, connect
from app.db.tables import state
from tickcone.errors import Unavailable

AnyRow = Row[*tuple[Any, ...]]
_ANSWER_WITHIN = 3
_REVISION = select(state.c.revision)


class DatabaseAway(Unavailable):
    def __init__(self, cause: object) -> None:
        super().__init__(f"The database is not available ({cause}). Try again shortly.")


@contextmanager
def outages_reported() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError, exc.InternalError) as error:
        raise DatabaseAway(error.orig) from error
    except (exc.TimeoutError, TimeoutError, ConnectionError) as error:
        raise DatabaseAway("it gave no answer") from error


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self._single = connect(url, isolation="AUTOCOMMIT", read_timeout=20)
        self._writer = connect(url, isolation="READ COMMITTED", read_timeout=WRITE_PATIENCE + 5)
        self._turn_to_write = asyncio.Lock()
        self._turn_to_look = asyncio.Lock()
        self._next_look: asyncio.Task[int] | None = None

    async def rows(self, query: Executable) -> Sequence[AnyRow]:
        """One statement, so one consistent view."""
        with outages_reported():
            async with self._single.connect() as connection:
                return (await connection.execute(query)).all()

    async def row(self, query: Executable) -> AnyRow | None:
        return next(iter(await self.rows(query)), None)

    async def execute(self, statement: Executable) -> int:
        """One statement outside the write lock, for job bookkeeping. Counts the rows matched."""
        with outages_reported():
            async with self._single.connect() as connection:
                return (await connection.execute(statement)).rowcount

    @asynccontextmanager
    async def write(self, *, changes_answers: bool = True) -> AsyncIterator[AsyncConnection]:
        """A transaction. Writers in all processes take turns, so they can't race or deadlock."""
        await self.revision()  # A frozen server fails here in seconds, not after the long wait.
        async with self._turn_to_write:
            with outages_reported():
                async with self._writer.begin() as transaction:
                    step = int(changes_answers)
                    await transaction.execute(
                        update(state).values(revision=state.c.revision + step)
                    )
                    yield transaction

    async def revision(self) -> int:
        """A number that has changed if any process wrote before this call.

        Callers share a query, but only one that starts after they arrived.
        """
        if self._next_look is None:
            self._next_look = asyncio.create_task(self._look_up_revision())
            self._next_look.add_done_callback(lambda look: look.cancelled() or look.exception())
        with outages_reported():
            async with asyncio.timeout(_ANSWER_WITHIN):
                return await asyncio.shield(self._next_look)

    async def _look_up_revision(self) -> int:
        async with self._turn_to_look:
            self._next_look = None
            return int((await self.rows(_REVISION))[0].revision)

    async def close(self) -> None:
        await self._single.dispose()
        await self._writer.dispose()
