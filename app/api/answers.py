"""Turns reports and jobs into responses."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager

from fastapi import Request, Response
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from app.api.options import Format
from app.schemas.common import Report
from app.schemas.jobs import Job
from app.schemas.pages import Pages, text_of
from app.services.callers import Caller, working_for
from app.services.context import Context
from app.services.jobs.queue import wait_for

CSV = "text/csv; charset=utf-8"
CACHEABLE = "private, no-cache"


class Streamed(Response):
    """Starlette's own would cancel the work when the client leaves, which `Caller` must not."""

    def __init__(self, text: AsyncIterator[bytes], format: Format, *, cacheable: bool) -> None:
        self._text, self.status_code, self.background = text, 200, None
        self.media_type = CSV if format == "csv" else "application/json"
        self.init_headers({"Cache-Control": CACHEABLE if cacheable else "no-store"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        async for part in self._text:
            await send({"type": "http.response.body", "body": part, "more_body": True})
        await send({"type": "http.response.body", "body": b""})


def render(answer: Report | Pages, format: Format, *, cacheable: bool = True) -> Response:
    return Streamed(text_of(answer, as_csv=format == "csv"), format, cacheable=cacheable)


def as_json(answer: BaseModel, status: int = 200, location: str | None = None) -> Response:
    headers = {"Location": location} if location else None
    return Response(answer.model_dump_json(), status, headers, "application/json")


def job_answer(job: Job) -> Response:
    return as_json(job, 200 if job.ended else 202, f"/jobs/{job.id}")


async def started(ctx: Context, http: Request, job: Job, wait: float) -> Response:
    """A caller who didn't ask to wait gets 202, however quick the worker was."""
    if not wait:
        return as_json(job, 202, f"/jobs/{job.id}")
    caller = Caller()
    with working_for(caller), on_leaving(http.receive, lambda: setattr(caller, "has_left", True)):
        return job_answer(await wait_for(ctx, job.id, wait))


@contextmanager
def on_leaving(receive: Receive, react: Callable[[], object]) -> Iterator[None]:
    """Calls `react` if the client closes the connection."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        react()

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()
