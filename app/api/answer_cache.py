"""Serves a repeated GET from memory while its data is unchanged, and makes identical ones once."""

from dataclasses import dataclass
from datetime import datetime

from cachetools import LRUCache
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.shared_answer import Head, SharedAnswer
from app.db.reads import Reads
from app.services.context import Context
from app.services.watchlist import this_hour
from tickcone.limits import MIB

_HOLD_NO_DATA = ("/health", "/metrics", "/static", "/docs", "/openapi.json")
_CAPACITY = 64 * MIB
# Beyond this, a long answer is made only as fast as its clients read it.
DISK_FOR_ANSWERS = 1024 * MIB


@dataclass
class _Answer:
    head: Head
    body: bytes
    route: object
    reads: Reads
    hour: datetime
    revision: int  # the latest at which it is known to hold

    def size(self) -> int:
        return len(self.body) + 2000 + 5000 * len(self.reads.queries or ())


class AnswerCache:
    def __init__(self, app: ASGIApp, ctx: Context) -> None:
        self._app, self._ctx = app, ctx
        self._answers: LRUCache[object, _Answer] = LRUCache(_CAPACITY, _Answer.size)
        self._being_made: dict[object, SharedAnswer] = {}
        self._open: set[SharedAnswer] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        if scope["method"] != "GET" or path == "/" or path.startswith(_HOLD_NO_DATA):
            return await self._app(scope, receive, send)
        # The revision is read first, so an answer is never older than the one it is kept under.
        revision, hour = await self._ctx.db.revision(), this_hour(self._ctx)
        # Jobs change while the revision doesn't, so no two requests about them are the same.
        key = (
            object()
            if path.startswith("/jobs")
            else (path, scope["query_string"], scope["may_write"])
        )
        if (answer := self._answers.get(key)) and await self._holds(answer, revision, hour):
            scope["route"] = answer.route
            await send(start := answer.head.message_for(scope))
            body = b"" if start["status"] == 304 else answer.body
            return await send({"type": "http.response.body", "body": body})
        shared = self._being_made.get((key, revision, hour))
        if not (shared and shared.can_be_joined):
            shared = self._begin(scope, key, revision, hour)
        try:
            return await shared.follow(scope, receive, send)
        finally:
            self._close_if_over(shared)

    async def _holds(self, answer: _Answer, revision: int, hour: datetime) -> bool:
        if answer.hour != hour:
            return False
        if answer.revision != revision and await self._ctx.db.still_gives(answer.reads):
            answer.revision = revision
        return answer.revision == revision

    def _begin(self, scope: Scope, key: object, revision: int, hour: datetime) -> SharedAnswer:
        def keep(made: SharedAnswer) -> None:
            if self._being_made.get((key, revision, hour)) is made:
                del self._being_made[key, revision, hour]
            if made.head.etag:
                body, route = made.body.read(0), made.scope.get("route")
                self._answers[key] = _Answer(made.head, body, route, made.reads, hour, revision)
            self._close_if_over(made)

        shared = SharedAnswer(self._app, scope, on_made=keep, disk_is_full=self._disk_is_full)
        self._being_made[key, revision, hour] = shared
        self._open.add(shared)
        return shared

    def _close_if_over(self, shared: SharedAnswer) -> None:
        if shared.is_made and not shared.has_clients:
            self._open.discard(shared)
            shared.body.close()

    def _disk_is_full(self) -> bool:
        return sum(one.body.kept for one in self._open) > DISK_FOR_ANSWERS
