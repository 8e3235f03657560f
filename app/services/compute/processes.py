"""A pool of child processes that is rebuilt when one dies, and never outlives its parent."""

import asyncio
import multiprocessing
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from app import child
from tickcone import kept

Result = TypeVar("Result")
START_METHOD = "spawn"  # A fork would copy the server's threads' locks.
IDLE_SECONDS = 120.0  # Then they end, or they would hold a training's memory all day.


class ComputeDied(Exception):
    """The process that was computing was killed, or ran out of memory."""


class Processes:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: ProcessPoolExecutor | None = None
        self._tasks = 0
        self._retirement: asyncio.TimerHandle | None = None

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        pool = self._pool or self._start()
        self._tasks += 1
        if self._retirement:
            self._retirement.cancel()
        try:
            return await asyncio.wrap_future(pool.submit(child.call, function, *arguments))
        except BrokenExecutor as error:
            if pool is self._pool:
                self.close()
            raise ComputeDied from error
        finally:
            self._tasks -= 1
            if not self._tasks:
                self._retirement = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)

    def _start(self) -> ProcessPoolExecutor:
        starter = multiprocessing.get_context(START_METHOD)
        childs_end, self._lifeline = starter.Pipe(duplex=False)
        given = childs_end, kept.folders
        self._pool = ProcessPoolExecutor(self.count, starter, child.prepare, given)
        return self._pool

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
            self._lifeline.close()
            self._pool = None
