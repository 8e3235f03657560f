"""Serves from under a proxy's sub-path, such as /tc/, whether or not the proxy takes it off."""

import re
from urllib.parse import urlsplit

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.settings import SUB_PATH

_USABLE = re.compile(SUB_PATH.encode())


class SubPath:
    """Sets `sub_path` in the scope, takes it off the path, and puts it on `Location`."""

    def __init__(self, app: ASGIApp, configured: str) -> None:
        self._app, self._configured = app, configured

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        prefix = scope["sub_path"] = (self._configured or _forwarded(scope)).rstrip("/")
        if prefix and scope["path"] == prefix:  # The pages' addresses are relative to the slash.
            return await RedirectResponse(f"{prefix}/")(scope, receive, send)
        if prefix and scope["path"].startswith(f"{prefix}/"):
            scope["path"] = scope["path"].removeprefix(prefix)

        async def send_located(message: Message) -> None:
            if message.get("status") in (201, 202, 307):
                message["headers"] = [
                    (name, _under(prefix, value) if name == b"location" else value)
                    for name, value in message["headers"]
                ]
            await send(message)

        return await self._app(scope, receive, send_located)


def _forwarded(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == b"x-forwarded-prefix" and _USABLE.fullmatch(value):
            return str(value.decode())
    return ""


def _under(prefix: str, location: bytes) -> bytes:
    """Without the scheme and host, which behind a proxy are not the client's."""
    return prefix.encode() + urlsplit(location)._replace(scheme=b"", netloc=b"").geturl()
