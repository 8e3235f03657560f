"""What every operation needs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from cachetools import LRUCache

from app.db.database import Database
from app.db.engines import configured_url
from app.db.migrate import migrate
from app.providers.yahoo.client import Yahoo
from app.services.compute import Compute
from app.settings import Settings
from tickcone.limits import MIB


def wall_clock() -> datetime:
    return datetime.now(UTC)


class Pulse:
    """Wakes this process's waiters early. They still poll, to see other processes' changes."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def send(self) -> None:
        self._event.set()
        self._event = asyncio.Event()

    async def wait(self, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self.send)
        try:
            await self._event.wait()
        finally:
            timer.cancel()


@dataclass
class Context:
    settings: Settings
    db: Database
    compute: Compute
    yahoo: Yahoo
    now: Callable[[], datetime]
    jobs_changed: Pulse = field(default_factory=Pulse)
    # A command without a server runs the jobs that it waits for, and no others.
    awaited_jobs: set[int] = field(default_factory=set)
    # Uploads beyond these wait on disk, which bounds the memory that imports take.
    room_to_import: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    stopping: bool = False
    _memo: LRUCache[object, tuple[Any, int]] = field(
        default_factory=lambda: LRUCache(96 * MIB, getsizeof=lambda entry: entry[1])
    )

    def recall(self, key: object) -> Any:
        """What was remembered, or None. Keys hold versions, so entries are never out of date."""
        return self._memo.get(key, (None, 0))[0]

    def remember(self, key: object, value: object, size: int) -> None:
        if size <= self._memo.maxsize / 4:
            self._memo[key] = (value, size)


@asynccontextmanager
async def open_context(
    settings: Settings, now: Callable[[], datetime] = wall_clock
) -> AsyncIterator[Context]:
    url = configured_url(settings)
    await migrate(url)
    compute = Compute(settings.processes, settings.dask_address)
    ctx = Context(settings, Database(url), compute, Yahoo(settings, now), now)
    try:
        yield ctx
    finally:
        await compute.close()
        await ctx.db.close()
