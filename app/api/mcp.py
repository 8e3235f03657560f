"""Hands /mcp to the official package, which is slow to import and so waits for its first call."""

import asyncio
from importlib import import_module

from fastapi import FastAPI, Request, Response
from starlette.types import Message, Receive, Scope, Send

from app.api.answers import on_leaving
from app.api.dependencies import Ctx
from app.api.guard import MCP_PATH
from app.services.callers import CallerLeft
from app.services.context import Context


class _Exchange(Response):
    def __init__(self, ctx: Context, body: bytes) -> None:
        self._ctx, self.body, self.background = ctx, body, None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.to_thread(import_module, "app.assistants.server")
        from app.assistants.calls import Access
        from app.assistants.server import answer_over_http

        # The package gets the body alone. Whether the client leaves is watched here.
        request: asyncio.Queue[Message] = asyncio.Queue()
        request.put_nowait({"type": "http.request", "body": self.body})
        access = Access(self._ctx, scope["may_write"])
        answering = asyncio.create_task(answer_over_http(access, scope, request.get, send))
        with on_leaving(receive, answering.cancel):
            await asyncio.wait([answering])
        if answering.cancelled():
            raise CallerLeft
        answering.result()


def add_mcp(app: FastAPI) -> None:
    @app.post(MCP_PATH, include_in_schema=False)
    async def mcp(ctx: Ctx, http: Request) -> Response:
        return _Exchange(ctx, await http.body())
