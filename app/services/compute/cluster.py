"""A Dask cluster. It gets functions and arrays, and never the database's address."""

import asyncio
import concurrent.futures
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar

import structlog

from app import child
from app.services.compute.processes import ComputeDied
from tickcone.errors import BadInput

Result = TypeVar("Result")
log = structlog.get_logger()

_PATIENCE = 5
_RETRY_AFTER = 20


class ClusterAway(Exception):
    """The scheduler doesn't answer, or it has no workers."""


class Cluster:
    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise BadInput("TICKCONE_DASK_ADDRESS needs Dask. Install tickcone's `dask` extra.")
        self.threads = 0
        self._address = address
        self._client: Any = None
        self._connecting = asyncio.Lock()
        self._away_until = 0.0

    async def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        client = await self._connected()
        try:
            # Without pure=False, equal tasks of two jobs would share one cancellation.
            future = client.submit(child.call, function, *arguments, pure=False)
            outcome = asyncio.ensure_future(future)
            try:
                while not (await asyncio.wait([outcome], timeout=_PATIENCE))[0]:
                    await self._count_threads(client)
                if outcome.cancelled():  # That is how a dead scheduler shows.
                    raise ClusterAway("the scheduler dropped the task")
                result: Result = outcome.result()
                return result
            finally:
                outcome.cancel()
                future.release()
        except KilledWorker as error:
            raise ComputeDied from error
        except (
            OSError,
            ClosedClientError,
            concurrent.futures.CancelledError,
            ClusterAway,
        ) as error:
            if client is self._client:
                await self._give_up(error)
            raise ClusterAway from error

    async def _connected(self) -> Any:
        from distributed import Client

        async with self._connecting:
            if time.monotonic() < self._away_until:
                raise ClusterAway
            if self._client is None:
                try:
                    self._client = Client(  # type: ignore[no-untyped-call]
                        self._address, asynchronous=True, set_as_default=False, timeout=_PATIENCE
                    )
                    await self._client
                    await self._count_threads(self._client)
                except (OSError, ClusterAway) as error:
                    await self._give_up(error)
                    raise ClusterAway from error
            return self._client

    async def _count_threads(self, client: Any) -> None:
        if client.status != "running":
            raise ClusterAway("the scheduler is gone")
        self.threads = sum((await asyncio.wait_for(client.nthreads(), _PATIENCE)).values())
        if not self.threads:
            raise ClusterAway("it has no workers")

    async def _give_up(self, cause: BaseException) -> None:
        log.warning("The Dask cluster is away; computing locally", cause=repr(cause))
        self._away_until = time.monotonic() + _RETRY_AFTER
        await self.close()

    async def close(self) -> None:
        client, self._client, self.threads = self._client, None, 0
        if client is not None:
            await asyncio.wait([asyncio.ensure_future(client.close())], timeout=_PATIENCE)
