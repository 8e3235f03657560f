"""Paced HTTP requests to a provider, with every failure turned into a ProviderError."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx
from socksio import SOCKSError

from app.providers.interface import Outage, RateLimited
from tickcone.errors import ProviderError

SECONDS_PER_REQUEST = 60
MAX_CONSECUTIVE_FAILURES = 3  # After this many tickers in a row, a provider is taken to be down.
# No proxy can reach a mirror on this machine.
_DIRECT = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])
_KEPT = "Stored figures are kept; try again later."


class NoSuchDocument(ProviderError):
    """The provider answered 404."""


@asynccontextmanager
async def open_client() -> AsyncIterator[httpx.AsyncClient]:
    """A client that uses the environment's proxies, and follows no redirect."""
    try:
        client = await asyncio.to_thread(httpx.AsyncClient, mounts=_DIRECT)  # reads certificates
    except (ValueError, httpx.InvalidURL):
        # httpx's own message quotes the address, which may hold a password.
        raise ProviderError(
            "ALL_PROXY, HTTPS_PROXY, HTTP_PROXY or NO_PROXY can't be used. A proxy's address "
            "starts with http://, https://, socks5:// or socks5h://."
        ) from None
    async with client:
        yield client


async def answer_to(
    client: httpx.AsyncClient,
    name: str,
    url: str,
    headers: Mapping[bytes, bytes],
    *,
    query: object = None,
    seconds: float | None = None,
) -> httpx.Response:
    """One GET, or a POST of `query` as JSON, whatever its status. `name` is the provider's."""
    method = "GET" if query is None else "POST"
    try:
        # httpx's own limits are per read, which a trickle never reaches.
        async with asyncio.timeout(seconds or SECONDS_PER_REQUEST):
            return await client.request(method, url, json=query, headers=headers, timeout=None)
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, TimeoutError) as error:
        # Only the kind of error is passed on, since its text can quote a header.
        raise Outage(f"{name} could not be reached ({type(error).__name__}). {_KEPT}") from None


@dataclass
class PacedClient:
    name: str
    client: httpx.AsyncClient
    pause: float  # seconds from one request to the next
    user_agent: str | None = None
    seconds: float | None = None  # for one request, in place of SECONDS_PER_REQUEST
    _next_at: float = 0

    async def get(self, url: str, query: object = None) -> bytes:
        await asyncio.sleep(self._next_at - time.monotonic())
        self._next_at = time.monotonic() + self.pause
        headers = {b"User-Agent": self.user_agent.encode()} if self.user_agent else {}
        response = await answer_to(
            self.client, self.name, url, headers, query=query, seconds=self.seconds
        )
        if response.status_code == httpx.codes.NOT_FOUND:
            raise NoSuchDocument(f"{self.name} has no {response.url.path}. Check its address.")
        if not response.is_success:
            failure = self.failure(f"answered with status {response.status_code}")
            raise RateLimited(str(failure)) if response.status_code == 429 else failure
        return response.content

    def failure(self, what: str) -> ProviderError:
        return ProviderError(f"{self.name} {what}. {_KEPT}")
