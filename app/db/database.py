"""Reads, writes, and the revision that tells a cached answer from a stale one."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, Row, event, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.engines import WRITE_PATIENCE, connect
from app.db.faults import DatabaseUnwritable, outages_reported
from app.db.reads import Reads, fingerprint, note_read, note_that_any_write_matters
from app.db.tables import UNSEEN, state

AnyRow = Row[*tuple[Any, ...]]
Item = TypeVar("Item")
_ANSWER_WITHIN = 3
_TURN_SECONDS = 0.45
# SQLite has no queue for its lock: a waiting writer looks again every 0.1 s.
_SQLITE_PAUSE = 0.11
_REVISION = select(state.c.revision)
_TAKE_TURN = update(state).values(revision=state.c.revision)
_COUNT_CHANGE = update(state).values(revision=state.c.revision + 1)


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.refused_a_write = False  # as a full or read-only one does
        self._single = connect(url, isolation="AUTOCOMMIT", read_timeout=20)
        self._writer = connect(url, isolation="READ COMMITTED", read_timeout=WRITE_PATIENCE + 5)
        event.listen(self._writer.sync_engine, "after_cursor_execute", _note_change)
        self._turn_to_write = asyncio.Lock()
        self._turn_to_look: defaultdict[Executable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._next_look: dict[Executable, asyncio.Task[Sequence[AnyRow]]] = {}

    async def rows(self, query: Executable, *, versioned: bool = False) -> Sequence[AnyRow]:
        """One statement, so one consistent view.

        `versioned` rows can't change unless a version or an id that the caller has read does.
        """
        rows = await self._fetch(query)
        if not versioned:
            note_read(query, rows)
        return rows

    async def row(self, query: Executable, *, versioned: bool = False) -> AnyRow | None:
        return next(iter(await self.rows(query, versioned=versioned)), None)

    async def shared_rows(self, query: Executable) -> Sequence[AnyRow]:
        """For a constant query that many ask at once. They share one that starts after them."""
        note_that_any_write_matters()
        if query not in self._next_look:
            look = self._next_look[query] = asyncio.create_task(self._look_up(query))
            look.add_done_callback(lambda _: look.cancelled() or look.exception())
        return await asyncio.shield(self._next_look[query])

    async def revision(self) -> int:
        """A number that has changed if any process changed an answer's data before this call."""
        with outages_reported():
            async with asyncio.timeout(_ANSWER_WITHIN):
                return int((await self.shared_rows(_REVISION))[0].revision)

    async def still_gives(self, reads: Reads) -> bool:
        for query, then in reads.queries or ():
            if fingerprint(await self._fetch(query)) != then:
                return False
        return reads.queries is not None

    async def execute(self, statement: Executable) -> int:
        """One statement outside the write lock, for job bookkeeping. Counts the rows matched."""
        async with self._noting_refusal(), self._single.connect() as connection:
            return (await connection.execute(statement)).rowcount

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """A transaction. Writers in all processes take turns, so they can't race or deadlock.

        Keep it short. The revision advances if it touches a row that answers are made from.
        """
        await self.revision()  # A frozen server fails here in seconds, not after the long wait.
        async with self._turn_to_write, self._noting_refusal(), self._writer.begin() as tx:
            await tx.execute(_TAKE_TURN)
            tx.info["changed"] = False
            yield tx
            if tx.info["changed"]:
                await tx.execute(_COUNT_CHANGE)

    async def write_each(
        self, items: Iterable[Item], step: Callable[[AsyncConnection, Item], Awaitable[object]]
    ) -> None:
        """Long work as many short transactions, with room for other writers between them."""
        left = deque(items)
        while left:
            async with self.write() as tx:
                turn_ends = time.monotonic() + _TURN_SECONDS
                while left and time.monotonic() < turn_ends:
                    await step(tx, left.popleft())
            if left and self.is_sqlite:
                await asyncio.sleep(_SQLITE_PAUSE)

    async def close(self) -> None:
        await self._single.dispose()
        await self._writer.dispose()

    async def _fetch(self, query: Executable) -> Sequence[AnyRow]:
        with outages_reported():
            async with self._single.connect() as connection:
                return (await connection.execute(query)).all()

    async def _look_up(self, query: Executable) -> Sequence[AnyRow]:
        async with self._turn_to_look[query]:
            del self._next_look[query]
            return await self._fetch(query)

    @asynccontextmanager
    async def _noting_refusal(self) -> AsyncIterator[None]:
        try:
            with outages_reported():
                yield
        except DatabaseUnwritable:
            self.refused_a_write = True
            raise


async def new_version(tx: AsyncConnection) -> int:
    """The revision that this transaction makes, and so a number that no other one has used."""
    return int((await tx.execute(_REVISION)).scalar_one()) + 1


def _note_change(
    connection: Connection, cursor: Any, _text: str, _values: Any, context: Any, _many: bool
) -> None:
    if context.is_crud and cursor.rowcount and context.compiled.statement.table not in UNSEEN:
        connection.info["changed"] = True
