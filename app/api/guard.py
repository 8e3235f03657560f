"""Decides who may read and write, and how much they may send, before any route runs."""

import asyncio
import re
from functools import lru_cache
from hmac import compare_digest
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import problem
from app.api.spool import full_folder_reported
from app.services.callers import CallerLeft
from app.services.context import Context
from app.services.keys import digest, generated_digest
from tickcone import limits
from tickcone.errors import Forbidden, TooLarge

MCP_PATH = "/mcp"  # It reads by POST too, and offers the read key no tool that writes.
_LOOPBACK = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
# Pages and their files hold no data, and must load before they can ask for a key.
_PUBLIC = re.compile(r"/|/docs|/openapi\.json|/health|/static/.*")
_TAKES_A_FILE = re.compile(r"/prices|/reports|/tickers|/tickers/[^/]+/prices")
_FORM_OVERHEAD = 2**16
_ADDED_BY_PROXIES = re.compile(
    rb"via|cdn-loop|.*(forwarded|real-ip|client-?ip|connecting-ip).*"
    rb"|x-(original|rewrite|envoy|amzn|amz-cf|azure|arr|varnish|proxy|scheme|script-name|host)\b.*"
    rb"|(cf|tailscale|ngrok|fly)-.*"
)
# A body may take this long, and one second more for every so many bytes that have arrived.
BODY_SECONDS, _SLOWEST_RATE = 30, 10_000


def too_large(limit: int) -> TooLarge:
    return TooLarge(f"The body is over {limit // limits.MIB} MiB. Split it, or send less.")


class Guard:
    """Sets `may_write` in the scope."""

    def __init__(self, app: ASGIApp, ctx: Context, needs_key: bool) -> None:
        self._app, self._ctx, self._needs_key = app, ctx, needs_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        reads = scope["method"] in ("GET", "HEAD")
        if not self._needs_key:
            _refuse_a_proxy(scope, headers)
            may_write = _is_own_site(headers, reads=reads)
        elif reads and _PUBLIC.fullmatch(scope["path"]):
            may_write = False
        elif (by_key := await self._key_may_write(headers)) is None:
            detail = "Send the API key as `Authorization: Bearer KEY`."
            return await problem(401, detail, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        else:
            may_write = by_key
        scope["may_write"] = may_write
        if reads:
            return await self._app(scope, receive, send)
        if not may_write and scope["path"] != MCP_PATH:
            raise Forbidden("The read key only reads. Use the full key.")
        return await self._within_limit(scope, receive, send, headers)

    async def _key_may_write(self, headers: dict[bytes, bytes]) -> bool | None:
        """None for a missing or wrong key."""
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        given, settings = digest(key.strip().decode(errors="replace")), self._ctx.settings
        if settings.read_key and compare_digest(
            given, digest(settings.read_key.get_secret_value())
        ):
            return False
        if settings.api_key:
            return compare_digest(given, digest(settings.api_key.get_secret_value())) or None
        return compare_digest(given, await generated_digest(self._ctx)) or None

    async def _within_limit(
        self, scope: Scope, receive: Receive, send: Send, headers: dict[bytes, bytes]
    ) -> None:
        limit = limits.UPLOAD_BYTES if _TAKES_A_FILE.fullmatch(scope["path"]) else limits.JSON_BYTES
        if headers.get(b"content-type", b"").lower().startswith(b"multipart/"):
            limit += _FORM_OVERHEAD
        if int(headers.get(b"content-length", 0)) > limit:
            raise too_large(limit)
        # A chunked body declares no size, so bodies wait on disk until they are known to fit.
        with SpooledTemporaryFile(max_size=2 * limits.MIB) as body:
            try:
                await _receive_whole(receive, body, limit)
            except TimeoutError:
                detail = "The body stopped arriving, or came too slowly. Send it again."
                return await problem(408, detail, {"Connection": "close"})(scope, receive, send)
            size, is_read = body.tell(), False
            body.seek(0)

            async def replay() -> Message:
                nonlocal is_read
                if is_read:
                    return await receive()  # which tells when the client leaves
                chunk = body.read(limits.MIB)
                is_read = body.tell() == size
                return {"type": "http.request", "body": chunk, "more_body": not is_read}

            return await self._app(scope, replay, send)


async def _receive_whole(receive: Receive, body: IO[bytes], limit: int) -> None:
    clock = asyncio.get_running_loop().time
    began, more = clock(), True
    while more:
        deadline = min(clock(), began + body.tell() / _SLOWEST_RATE) + BODY_SECONDS
        async with asyncio.timeout_at(deadline):
            message = await receive()
        if message["type"] == "http.disconnect":
            raise CallerLeft
        with full_folder_reported():
            body.write(message.get("body", b""))
        if body.tell() > limit:
            raise too_large(limit)
        more = message.get("more_body", False)


@lru_cache(256)
def _is_added_by_proxies(header: bytes) -> bool:
    return bool(_ADDED_BY_PROXIES.fullmatch(header))


def _refuse_a_proxy(scope: Scope, headers: dict[bytes, bytes]) -> None:
    """Through a proxy on this machine, the whole world comes from loopback."""
    sign = next((name.decode() for name in headers if _is_added_by_proxies(name[:64])), None)
    if scope["http_version"] == "1.0":  # Unconfigured, nginx speaks it and adds no header.
        sign = "HTTP/1.0"
    elif _is_in_nginxs_order(scope["headers"]):
        sign = "headers as nginx sends them"
    if sign:
        raise Forbidden(
            f"This request seems to come through a proxy ({sign[:40]}), which would let anyone in. "
            "Set TICKCONE_API_KEY, and restart."
        )


def _is_in_nginxs_order(headers: list[tuple[bytes, bytes]]) -> bool:
    """It puts its own two before the client's, even if told to speak HTTP/1.1 and add no other."""
    own, passed_on = dict(headers[:2]), dict(headers[2:])
    is_its_own = b"host" in own and own.get(b"connection") in (b"close", b"upgrade")
    return is_its_own and b"user-agent" in passed_on


def _is_own_site(headers: dict[bytes, bytes], *, reads: bool) -> bool:
    """Without a key, keeps out the other pages that are open in the user's browser."""
    host = headers.get(b"host", b"")
    if not _LOOPBACK.fullmatch(host):  # A page can point its own name at 127.0.0.1.
        raise Forbidden("Without a key, only localhost is served. Set TICKCONE_API_KEY.")
    own_origin = headers.get(b"origin", b"http://" + host) == b"http://" + host
    if own_origin and headers.get(b"sec-fetch-site", b"none") in (b"none", b"same-origin"):
        return True
    if reads and headers.get(b"sec-fetch-dest") == b"document":
        return False  # A link from elsewhere may open a page, which that site can't read.
    raise Forbidden("Requests from another site's pages are refused. Call from this one.")
