"""Tiingo behind the providers' interface."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from app.providers.interface import Download, Pace, PriceProvider
from app.providers.tiingo.replies import content_of, download_of
from app.providers.tiingo.symbols import Listing, listing_of
from tickcone.errors import ProviderError

SECONDS_PER_REQUEST = 20
_BEFORE_ANY_COIN = date(2010, 1, 1)
_WHOLE_HISTORY = timedelta(days=365)


class Tiingo(PriceProvider):
    name = "tiingo"
    title = "Tiingo"

    def missing_setting(self) -> str | None:
        return None if self.settings.tiingo_token else "TICKCONE_TIINGO_TOKEN"

    def pace(self) -> Pace:
        return Pace(self.settings.tiingo_pause, backoff=2 * self.settings.tiingo_pause)

    async def fetch_prices(self, symbol: str, start: date) -> Download:
        listing = listing_of(symbol)
        if listing.is_coin:
            query = f"tickers={listing.spelling}&startDate={max(start, _BEFORE_ANY_COIN)}"
            content = await self._get(symbol, f"crypto/prices?{query}&resampleFreq=1day")
        else:
            content = await self._get(symbol, f"daily/{listing.spelling}/prices?startDate={start}")
        download = await asyncio.to_thread(download_of, symbol, listing, content, self.now())
        # The name costs a request of the quota, so a night's few days come without it.
        if listing.is_coin or self.now().date() - start < _WHOLE_HISTORY:
            return download
        return replace(download, name=await self._name(symbol, listing))

    async def _name(self, symbol: str, listing: Listing) -> str | None:
        with suppress(ProviderError):  # The prices are in, whatever becomes of this.
            await self._wait_to_ask()
            about = await self._get(symbol, f"daily/{listing.spelling}")
            if isinstance(about, dict) and isinstance(name := about.get("name"), str):
                return name[:200]
        return None

    async def _get(self, symbol: str, path: str) -> Any:
        from app.providers.web import answer_to, open_client  # httpx is slow to import.

        assert self.settings.tiingo_token
        # In a header, since addresses end up in logs.
        token = self.settings.tiingo_token.get_secret_value().strip()
        headers = {b"Authorization": f"Token {token}".encode()}
        url = f"{self.settings.tiingo_url.rstrip('/')}/tiingo/{path}"
        async with open_client() as client:
            reply = await answer_to(client, self.title, url, headers, seconds=SECONDS_PER_REQUEST)
        return await asyncio.to_thread(content_of, symbol, reply.status_code, reply.content)
