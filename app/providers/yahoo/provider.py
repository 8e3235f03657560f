"""Yahoo behind the providers' interface."""

import asyncio
from datetime import date

from app.providers.interface import Download, Pace, PriceProvider


class Yahoo(PriceProvider):
    name = "yahoo"
    title = "Yahoo"

    def pace(self) -> Pace:
        return Pace(self.settings.yahoo_pause, self.settings.yahoo_backoff)

    async def fetch_prices(self, symbol: str, start: date) -> Download:
        return await asyncio.to_thread(self._fetch_blocking, symbol, start)

    def _fetch_blocking(self, symbol: str, start: date) -> Download:
        from app.providers.yahoo.chart import fetch_chart  # yfinance is slow to import.

        mirror, timeout = self.settings.yahoo_url, self.settings.yahoo_timeout
        return fetch_chart(symbol, start, now=self.now(), mirror=mirror, timeout=timeout)
