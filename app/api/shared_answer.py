"""One run of a GET's route, which any number of clients follow. It stops when all have left."""

import asyncio
from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple, cast

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.answers import CACHEABLE, on_leaving
from app.api.spool import Spool
from app.db.reads import Reads, noting_reads
from app.services.callers import Caller, CallerLeft, standing_aside, working_for
from tickcone.limits import MIB

# Up to this size an answer is finished first, so that it has an ETag, or else a proper error.
SENT_WHOLE = 16 * MIB
_PIECE = 2**18
Headers = list[tuple[bytes, bytes]]


class Head(NamedTuple):
    status: int
    headers: Headers
    etag: bytes | None = None

    def message_for(self, scope: Scope) -> Message:
        status, headers = self.status, self.headers
        if self.etag and any(
            name == b"if-none-match" and self.etag in value for name, value in scope["headers"]
        ):
            status, headers = 304, [one for one in headers if not one[0].startswith(b"content-")]
        return {"type": "http.response.start", "status": status, "headers": headers}


class SharedAnswer:
    def __init__(
        self,
        app: ASGIApp,
        scope: Scope,
        *,
        on_made: Callable[["SharedAnswer"], None],
        disk_is_full: Callable[[], bool],
    ) -> None:
        self.scope, self._disk_is_full = dict(scope), disk_is_full
        self.head, self.body, self.reads = Head(0, []), Spool(), Reads()
        self._caller = Caller()
        self._error: Exception | None = None
        self._positions: dict[object, int] = {}  # how far each client has read
        self._news = asyncio.Event()
        self._began = asyncio.get_running_loop().time()
        self.is_made = False
        self._making = asyncio.create_task(self._make(app, on_made))

    @property
    def has_clients(self) -> bool:
        return bool(self._positions)

    @property
    def can_be_joined(self) -> bool:
        """Not while it waits for a job, since a later client's `wait` ends later."""
        is_waiting = self._caller.is_aside and asyncio.get_running_loop().time() > self._began + 1
        return not (self._caller.has_left or self.is_made or self.body.forgotten or is_waiting)

    async def follow(self, scope: Scope, receive: Receive, send: Send) -> None:
        client = object()
        self._positions[client] = 0
        try:
            with on_leaving(receive, lambda: self._leave(client)):
                await self._await(client, lambda: self.body.size > SENT_WHOLE)
                start = self.head.message_for(scope)
                await send(start)
                while start["status"] != 304 and (piece := await self._next_piece(client)):
                    is_last = self.is_made and self._positions[client] == self.body.size
                    if is_last and not self._error:
                        return await send({"type": "http.response.body", "body": piece})
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                await send({"type": "http.response.body", "body": b""})
        finally:
            scope["route"] = self.scope.get("route")
            self._leave(client)

    async def _next_piece(self, client: object) -> bytes:
        await self._await(client, lambda: self._positions[client] < self.body.size)
        piece = self.body.read(self._positions[client], _PIECE)
        self._positions[client] += len(piece)
        self._tell()
        return piece

    async def _await(self, client: object, is_ready: Callable[[], bool]) -> None:
        while client in self._positions and not (self.is_made or is_ready()):
            await self._news.wait()
        if client not in self._positions:
            raise CallerLeft
        if self._error:
            raise self._error

    def _leave(self, client: object) -> None:
        self._positions.pop(client, None)
        self._caller.has_left = not self._positions
        self._tell()

    def _tell(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def _make(self, app: ASGIApp, on_made: Callable[["SharedAnswer"], None]) -> None:
        try:
            with working_for(self._caller), noting_reads() as self.reads:
                await app(self.scope, _no_body, self._take)
        except Exception as error:
            # Starlette wraps whatever is raised once a route has begun to answer.
            is_wrapped = isinstance(error, RuntimeError) and isinstance(error.__cause__, Exception)
            self._error = cast(Exception, error.__cause__) if is_wrapped else error
        else:
            if self.body.size <= SENT_WHOLE:
                self._describe_whole()
        self.is_made = True
        self._tell()
        on_made(self)

    async def _take(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.head = Head(message["status"], message["headers"])
            return
        if self.body.size > SENT_WHOLE and self._disk_is_full():
            await self._wait_for_the_slowest()
        self.body.append(message["body"])
        self._tell()
        if message.get("more_body"):
            await self._caller.let_others_go_first()

    async def _wait_for_the_slowest(self) -> None:
        async with standing_aside():
            while min(self._positions.values(), default=self.body.size) < self.body.size:
                await self._news.wait()
            self.body.forget()

    def _describe_whole(self) -> None:
        headers, etag = dict(self.head.headers), None
        if self.head.status == 200:
            headers[b"content-length"] = b"%d" % self.body.size
        if headers.get(b"cache-control") == CACHEABLE.encode():
            digest = blake2b(self.body.read(0), digest_size=12).hexdigest()
            etag = headers[b"etag"] = f'"{digest}"'.encode()
        self.head = Head(self.head.status, list(headers.items()), etag)


async def _no_body() -> Message:
    return {"type": "http.request"}
