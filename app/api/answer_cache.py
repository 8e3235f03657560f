"""Serves a repeated GET from memory, until any process writes to the database."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.services.context import Context
from app.services.watchlist import this_hour
from tickcone.limits import MIB

_NEVER_CACHED = ("/jobs", "/health", "/metrics", "/static", "/docs", "/openapi.json")
_CAPACITY = 64 * MIB
_FOLLOW_SECONDS = 2


class _Answer(NamedTuple):
    headers: list[tuple[bytes, bytes]]
    etag: bytes
    body: bytes
    route: object


class AnswerCache:
    def __init__(self, app: ASGIApp, ctx: Context) -> None:
        self._app, self._ctx = app, ctx
        self._answers: LRUCache[object, _Answer] = LRUCache(_CAPACITY, lambda a: len(a.body) + 2000)
        self._being_made: dict[object, asyncio.Event] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        if scope["method"] != "GET" or path == "/" or path.startswith(_NEVER_CACHED):
            return await self._app(scope, receive, send)
        # The revision is read first, so an answer is never older than the key it is kept under.
        valid_for = await self._ctx.db.revision(), this_hour(self._ctx)
        key = (path, scope["query_string"], scope["may_write"], valid_for)
        if made := self._being_made.get(key):
            with suppress(TimeoutError):
                await asyncio.wait_for(made.wait(), _FOLLOW_SECONDS)
        if answer := self._answers.get(key) or await self._make(key, scope, receive, send):
            scope["route"] = answer.route
            await _send(answer, scope, send)
        return None

    async def _make(
        self, key: object, scope: Scope, receive: Receive, send: Send
    ) -> _Answer | None:
        """Runs the route. An answer with no ETag goes straight to the client instead."""
        answer: _Answer | None = None

        async def capture(message: Message) -> None:
            nonlocal answer
            if answer:
                answer = answer._replace(body=answer.body + message["body"])
            elif etag := dict(message.get("headers", ())).get(b"etag"):
                answer = _Answer(message["headers"], etag, b"", scope.get("route"))
            else:
                await send(message)

        made = self._being_made[key] = asyncio.Event()
        try:
            await self._app(scope, receive, capture)
            if answer and len(answer.body) < _CAPACITY / 4:
                self._answers[key] = answer
        finally:
            made.set()
            self._being_made.pop(key, None)
        return answer


async def _send(answer: _Answer, scope: Scope, send: Send) -> None:
    status, headers, body = 200, answer.headers, answer.body
    if any(name == b"if-none-match" and answer.etag in value for name, value in scope["headers"]):
        status, body = 304, b""
        headers = [header for header in headers if not header[0].startswith(b"content-")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
