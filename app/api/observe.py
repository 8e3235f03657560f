"""The outermost layer: a request id, one log line, a latency sample, and errors from within."""

import re
from random import getrandbits
from time import perf_counter

import structlog
from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import from_error, problem
from app.services.callers import CallerLeft
from tickcone.errors import TickconeError

log = structlog.get_logger()

_USABLE_ID = re.compile(rb"[\w.-]{1,64}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE"}
_CLIENT_LEFT = 499  # as nginx logs it
_SAFETY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


def latency_histogram() -> Histogram:
    return Histogram(
        "tickcone_request_seconds",
        "Time to answer a request",
        ["method", "route", "status"],
        buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
        registry=None,
    )


class Observe:
    def __init__(self, app: ASGIApp, latency: Histogram) -> None:
        self._app, self._latency = app, latency

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status, request_id = perf_counter(), 0, _request_id(scope)
        structlog.contextvars.bind_contextvars(request_id=request_id.decode())

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = [(b"x-request-id", request_id), *_SAFETY_HEADERS]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except CallerLeft:
            status = status or _CLIENT_LEFT
        except Exception as error:
            if isinstance(error, TickconeError):
                response = from_error(error)
            else:
                log.exception("Request crashed")
                detail = f"A fault of ours. The log has it under {request_id.decode()}."
                response = problem(500, detail)
            if status:
                raise  # The answer has begun, and only a broken connection can say that it is cut.
            await response(scope, receive, send_with_id)
        finally:
            seconds, method = perf_counter() - began, scope["method"]
            route = getattr(scope.get("route"), "path", "other")
            self._latency.labels(method if method in _METHODS else "other", route, status).observe(
                seconds
            )
            # The query is left out: people paste secrets there.
            is_a_poll = route == "/activity" and status == 200  # from each open dashboard
            (log.debug if is_a_poll else log.info)(
                "Request",
                method=method,
                path=scope["path"],
                status=status,
                ms=round(seconds * 1000, 1),
            )


def _request_id(scope: Scope) -> bytes:
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _USABLE_ID.fullmatch(value):
            return bytes(value)
    return b"%016x" % getrandbits(64)
