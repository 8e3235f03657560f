"""Yahoo behind the providers' interface."""

import asyncio
from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING

from app.providers.interface import Answer, Download, Match, Pace, PriceProvider
from app.providers.report_times import Exchange
from tickcone.prices.reports import Report

if TYPE_CHECKING:
    from app.providers.yahoo.session import YahooSession


class Yahoo(PriceProvider):
    """yfinance is slow to import, so each request imports it in its own thread."""

    name = "yahoo"
    title = "Yahoo"
    gives_reports = True
    gives_matches = True

    def pace(self) -> Pace:
        return Pace(self.settings.yahoo_pause, self.settings.yahoo_backoff)

    async def fetch_prices(self, symbol: str, start: date) -> Download:
        def fetch(session: "YahooSession") -> Download:
            from app.providers.yahoo.chart import fetch_chart

            return fetch_chart(session, symbol, start, self.now())

        return await self._in_thread(fetch)

    async def fetch_past_reports(self, symbol: str, exchange: Exchange) -> list[Report]:
        def fetch(session: "YahooSession") -> list[Report]:
            from app.providers.yahoo.report_dates import fetch_past

            return fetch_past(session, symbol, exchange)

        return await self._in_thread(fetch)

    async def fetch_coming_reports(self, symbol: str, exchange: Exchange) -> list[Report] | None:
        def fetch(session: "YahooSession") -> list[Report] | None:
            from app.providers.yahoo.report_dates import fetch_coming

            return fetch_coming(session, symbol, exchange)

        return await self._in_thread(fetch)

    async def fetch_matches(self, text: str) -> list[Match]:
        def fetch(session: "YahooSession") -> list[Match]:
            from app.providers.yahoo.search import fetch_matches

            return fetch_matches(session, text)

        return await self._in_thread(fetch)

    async def _in_thread(self, fetch: Callable[["YahooSession"], Answer]) -> Answer:
        def run() -> Answer:
            from app.providers.yahoo.setup import prepared_session

            return fetch(prepared_session(self.settings.yahoo_url, self.settings.yahoo_timeout))

        return await asyncio.to_thread(run)
