"""Asks Yahoo one thing at a time, at a polite pace, and backs off when told to."""

import asyncio
import time
from collections.abc import Callable
from datetime import date, datetime

import stamina

from app.providers.yahoo.download import Download, Outage, RateLimited
from app.settings import Settings
from tickcone.errors import ProviderError


class Yahoo:
    def __init__(self, settings: Settings, now: Callable[[], datetime]) -> None:
        self._settings = settings
        self._now = now
        self._turn = asyncio.Lock()
        self._next_request = 0.0

    async def download(self, symbol: str, start: date) -> Download:
        if self._settings.offline:
            raise ProviderError(
                "TICKCONE_OFFLINE is set, so Yahoo was not asked. Unset it, or import a file."
            )
        backoff = self._settings.yahoo_backoff
        waits = {"wait_initial": backoff, "wait_max": 30 * backoff, "wait_jitter": backoff / 4}
        fetch = stamina.retry(on=Outage, attempts=2, timeout=None, **waits)(self._fetch)
        fetch = stamina.retry(on=RateLimited, attempts=5, timeout=None, **waits)(fetch)
        # The turn is held through the pauses, since a rate limit applies to every symbol.
        async with self._turn:
            return await fetch(symbol, start)

    async def _fetch(self, symbol: str, start: date) -> Download:
        await asyncio.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self._settings.yahoo_pause
        return await asyncio.to_thread(self._fetch_blocking, symbol, start)

    def _fetch_blocking(self, symbol: str, start: date) -> Download:
        from app.providers.yahoo.chart import fetch_chart

        mirror, timeout = self._settings.yahoo_url, self._settings.yahoo_timeout
        return fetch_chart(symbol, start, now=self._now(), mirror=mirror, timeout=timeout)
