"""Paced HTTP requests to a provider, with every failure turned into a ProviderError."""

import asyncio
import time
from dataclasses import dataclass

import httpx

from app.providers.interface import RateLimited
from tickcone.errors import ProviderError

SECONDS_PER_REQUEST = 60
MAX_CONSECUTIVE_FAILURES = 3  # After this many tickers in a row, a provider is taken to be down.


class NoSuchDocument(ProviderError):
    """The provider answered 404."""


@dataclass
class PacedClient:
    name: str
    client: httpx.AsyncClient
    pause: float  # seconds from one request to the next
    user_agent: str | None = None
    _next_at: float = 0

    async def get(self, url: str) -> bytes:
        await asyncio.sleep(self._next_at - time.monotonic())
        self._next_at = time.monotonic() + self.pause
        headers = {b"User-Agent": self.user_agent.encode()} if self.user_agent else {}
        try:
            # httpx's own limits are per read, which a trickle never reaches.
            async with asyncio.timeout(SECONDS_PER_REQUEST):
                response = await self.client.get(url, headers=headers, timeout=None)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            raise self.failure(f"could not be reached ({type(error).__name__})") from error
        if response.status_code == httpx.codes.NOT_FOUND:
            raise NoSuchDocument(f"{self.name} has no {response.url.path}. Check its address.")
        if not response.is_success:
            failure = self.failure(f"answered with status {response.status_code}")
            raise RateLimited(str(failure)) if response.status_code == 429 else failure
        return response.content

    def failure(self, what: str) -> ProviderError:
        return ProviderError(f"{self.name} {what}. Stored figures are kept; try again later.")
