"""What a provider of prices implements, what it gives, and how it fails."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import ClassVar, NamedTuple, TypeVar

import stamina

from app.providers.report_times import Exchange
from app.settings import Settings
from tickcone.errors import ProviderError
from tickcone.prices.bars import Action, Bars
from tickcone.prices.reports import Report

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Download:
    """Finished bars only, adjusted for splits and not for dividends, in the quoted unit."""

    bars: Bars
    actions: list[Action]
    name: str | None
    currency: str
    calendar: str
    notes: list[str]
    is_company: bool = True  # False for what never reports: a fund, an index, a coin
    zone: str | None = None  # the exchange's, which report dates need


class Match(NamedTuple):
    """What a search by name found."""

    ticker: str
    name: str | None
    exchange: str | None
    type: str | None


class Trouble(ProviderError):
    """A failure that may well hit every symbol."""


class Refused(Trouble):
    """Asking again soon can't help: a quota is used up, or a token is wrong."""


class RateLimited(Trouble):
    """The provider asked us to slow down."""


class Outage(Trouble):
    """The provider gave no answer, or not a proper one."""


class Pace(NamedTuple):
    pause: float  # seconds from one request to the next
    backoff: float  # seconds before the first retry; each further one waits twice as long


class PriceProvider(ABC):
    """A subclass makes single requests. Pacing, retries and TICKCONE_OFFLINE are handled here."""

    name: ClassVar[str]  # stored as the `source` of its tickers: up to 16 letters
    title: ClassVar[str]  # for messages and the dashboard
    gives_reports: ClassVar[bool] = False  # True with the two `fetch_…_reports` methods
    gives_matches: ClassVar[bool] = False  # True with `fetch_matches`

    def __init__(self, settings: Settings, now: Callable[[], datetime]) -> None:
        self.settings = settings
        self.now = now
        self._turn = asyncio.Lock()
        self._next_request_at = 0.0

    def missing_setting(self) -> str | None:
        """The variable that must be set before it can be asked, or None if it is configured."""
        return None

    def why_not_configured(self) -> str | None:
        variable = self.missing_setting()
        return variable and f"{self.title} needs {variable}. Set it, and start tickcone again."

    @abstractmethod
    def pace(self) -> Pace: ...

    @abstractmethod
    async def fetch_prices(self, symbol: str, start: date) -> Download:
        """One try. RateLimited and Outage are retried, and any other ProviderError is final."""

    async def fetch_past_reports(self, symbol: str, exchange: Exchange) -> list[Report]:
        """Those that are known to have happened, with `name` as their source."""
        return []

    async def fetch_coming_reports(self, symbol: str, exchange: Exchange) -> list[Report] | None:
        """Empty if none is scheduled, and None if the provider can't tell."""
        return None

    async def fetch_matches(self, text: str) -> list[Match]:
        """The best first."""
        return []

    async def download(self, symbol: str, start: date, *, retry: bool = True) -> Download:
        paced = self._paced if retry else self._paced_once
        return await paced(lambda: self.fetch_prices(symbol, start))

    async def search(self, text: str) -> list[Match]:
        return await self._paced_once(lambda: self.fetch_matches(text))

    async def past_reports(self, symbol: str, exchange: Exchange) -> list[Report]:
        return await self._paced_once(lambda: self.fetch_past_reports(symbol, exchange))

    async def coming_reports(self, symbol: str, exchange: Exchange) -> list[Report] | None:
        return await self._paced_once(lambda: self.fetch_coming_reports(symbol, exchange))

    async def _paced(self, request: Callable[[], Awaitable[Answer]]) -> Answer:
        backoff = self.pace().backoff
        waits = {"wait_initial": backoff, "wait_max": 30 * backoff, "wait_jitter": backoff / 4}

        @stamina.retry(on=RateLimited, attempts=5, timeout=None, **waits)
        @stamina.retry(on=Outage, attempts=2, timeout=None, **waits)
        async def ask_provider() -> Answer:
            await self._wait_to_ask()
            return await request()

        # The turn is held through the pauses, since a rate limit applies to every symbol.
        async with self._turn:
            return await ask_provider()

    async def _paced_once(self, request: Callable[[], Awaitable[Answer]]) -> Answer:
        """No retry, and the turn is passed on before the answer, so prices never wait for it."""
        async with self._turn:
            await self._wait_to_ask()
        return await request()

    async def _wait_to_ask(self) -> None:
        if self.settings.offline:
            raise ProviderError(
                f"TICKCONE_OFFLINE is set, so {self.title} was not asked. Unset it, or import a "
                "file."
            )
        if lack := self.why_not_configured():
            raise Refused(lack)
        await asyncio.sleep(max(0, self._next_request_at - time.monotonic()))
        self._next_request_at = time.monotonic() + self.pace().pause
