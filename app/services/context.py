"""What every operation needs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from cachetools import LRUCache
from platformdirs import user_cache_path

from app.db.database import Database
from app.db.engines import configured_url
from app.db.migrate import migrate
from app.providers.interface import PriceProvider
from app.providers.table import PROVIDERS
from app.services.callers import Turns
from app.services.compute import Compute
from app.services.memory import share_one_heap
from app.settings import Settings
from tickcone.kept import keep_in
from tickcone.limits import MIB


def wall_clock() -> datetime:
    return datetime.now(UTC)


class WakeUpSignal:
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
    providers: dict[str, PriceProvider]
    now: Callable[[], datetime]
    jobs_changed: WakeUpSignal = field(default_factory=WakeUpSignal)
    # A command without a server runs the jobs that it waits for, and no others.
    awaited_jobs: set[int] = field(default_factory=set)
    # Uploads beyond these wait on disk, which bounds the memory that imports take.
    import_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    turns: Turns = field(default_factory=Turns)
    search_line: asyncio.Lock = field(default_factory=asyncio.Lock)
    stopping: bool = False
    _cache: LRUCache[object, tuple[Any, int]] = field(
        default_factory=lambda: LRUCache(96 * MIB, getsizeof=lambda entry: entry[1])
    )

    def recall(self, key: object) -> Any:
        """What was remembered, or None. Keys hold versions, so entries are never out of date."""
        return self._cache.get(key, (None, 0))[0]

    def remember(self, key: object, value: object, size: int) -> None:
        if size <= self._cache.maxsize / 4:
            self._cache[key] = (value, size)


@asynccontextmanager
async def open_context(
    settings: Settings, now: Callable[[], datetime] = wall_clock
) -> AsyncIterator[Context]:
    share_one_heap()
    keep_in(user_cache_path("tickcone", appauthor=False))
    url = configured_url(settings)
    await migrate(url)
    compute = Compute(settings.processes, settings.dask_address)
    providers = {name: provider(settings, now) for name, provider in PROVIDERS.items()}
    ctx = Context(settings, Database(url), compute, providers, now)
    try:
        yield ctx
    finally:
        await compute.close()
        await ctx.db.close()
