"""A pool of child processes that is rebuilt when one dies, and never outlives its parent."""

import asyncio
import multiprocessing
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from app import child
from tickcone import kept

Result = TypeVar("Result")


class ComputeDied(Exception):
    """The process that was computing was killed, or ran out of memory."""


class Processes:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: ProcessPoolExecutor | None = None

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        pool = self._pool or self._start()
        try:
            return await asyncio.wrap_future(pool.submit(child.call, function, *arguments))
        except BrokenExecutor as error:
            if pool is self._pool:
                self.close()
            raise ComputeDied from error

    def _start(self) -> ProcessPoolExecutor:
        spawn = multiprocessing.get_context("spawn")
        childs_end, self._lifeline = spawn.Pipe(duplex=False)
        given = childs_end, kept.folders
        self._pool = ProcessPoolExecutor(self.count, spawn, child.prepare, given)
        return self._pool

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
            self._lifeline.close()
            self._pool = None
