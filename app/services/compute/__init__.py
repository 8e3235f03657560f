"""Runs pure functions away from the event loop: in child processes, or on a Dask cluster."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, TypeVar

from app.services.compute.cluster import Cluster, ClusterAway
from app.services.compute.processes import Processes

Result = TypeVar("Result")
Item = TypeVar("Item")


class Compute:
    def __init__(self, processes: int, dask_address: str | None) -> None:
        self._processes = Processes(processes)
        self._cluster = Cluster(dask_address) if dask_address else None

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        if self._cluster:
            try:
                return await self._cluster.run(function, *arguments)
            except ClusterAway:
                pass  # The functions are pure, so a local process gives the same result.
        return await self._processes.run(function, *arguments)

    async def each(
        self, work: Callable[[Item], Awaitable[Result]], items: Iterable[Item]
    ) -> AsyncIterator[Result]:
        """`work` on each item, in order, a few at a time.

        The small window bounds memory, and lets another job's tasks in between.
        """
        running: list[asyncio.Future[Result]] = []
        try:
            for item in items:
                running.append(asyncio.ensure_future(work(item)))
                if len(running) > max(self._processes.count, self._cluster_threads()):
                    yield await running.pop(0)
            while running:
                yield await running.pop(0)
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _cluster_threads(self) -> int:
        return self._cluster.threads if self._cluster else 0

    async def close(self) -> None:
        self._processes.close()
        if self._cluster:
            await self._cluster.close()
