"""A company's reported earnings per share and revenue, from SEC's XBRL facts."""

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import httpx
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from app.providers.filings import Filings
from app.providers.web import NoSuchDocument, PacedClient

# Companies move between tags over the years. Where a filing has several, the earlier here wins.
EARNINGS_TAGS = (
    "EarningsPerShareDiluted",
    "EarningsPerShareBasicAndDiluted",
    "EarningsPerShareBasic",
)
REVENUE_TAGS = (
    "Revenues",
    "RevenueFromContractWithCustomerExcludingAssessedTax",
    "SalesRevenueNet",
)


class Company(NamedTuple):
    earnings: Filings
    revenue: Filings


class _Listing(BaseModel):
    cik_str: int
    ticker: str


class _Fact(BaseModel):
    start: date | None = None
    end: date
    filed: date
    val: FiniteFloat


class _Concept(BaseModel):
    units: dict[str, list[_Fact]] = {}


class _Taxonomies(BaseModel):
    # Only our tags are validated, of the hundreds that a company uses.
    gaap: dict[str, Any] = Field({}, alias="us-gaap")


class _CompanyFacts(BaseModel):
    facts: _Taxonomies


class Sec:
    def __init__(self, client: httpx.AsyncClient, base_url: str | None, contact: str) -> None:
        self._client = PacedClient("SEC", client, pause=0.11, user_agent=contact)
        self._files_url = (base_url or "https://www.sec.gov").rstrip("/")
        self._data_url = (base_url or "https://data.sec.gov").rstrip("/")

    async def company_numbers(self) -> dict[str, int]:
        """SEC's number (CIK) for each symbol, which it spells as we do: BRK-B."""
        body = await self._client.get(f"{self._files_url}/files/company_tickers.json")
        try:
            listings = TypeAdapter(dict[str, _Listing]).validate_json(body)
        except ValidationError as error:
            raise self._client.failure("sent no readable list of companies") from error
        return {listing.ticker: listing.cik_str for listing in listings.values()}

    async def company(self, number: int) -> Company | None:
        """None for a filer without accounts, such as a fund."""
        url = f"{self._data_url}/api/xbrl/companyfacts/CIK{number:010}.json"
        try:
            return await asyncio.to_thread(read_company, await self._client.get(url))
        except NoSuchDocument:
            return None
        except ValidationError as error:
            raise self._client.failure("sent no readable company facts") from error


def read_company(body: bytes) -> Company:
    concepts = _CompanyFacts.model_validate_json(body).facts.gaap
    return Company(
        earnings=_filings(concepts, EARNINGS_TAGS, "USD/shares"),
        revenue=_filings(concepts, REVENUE_TAGS, "USD"),
    )


def _filings(concepts: dict[str, Any], tags: Sequence[str], unit: str) -> Filings:
    """Periods are told by their dates: a fact's `fy` and `fp` are those of the filing."""
    filings: Filings = {}
    for tag in reversed(tags):
        for fact in _Concept.model_validate(concepts.get(tag, {})).units.get(unit, []):
            if fact.start and fact.start < fact.end <= fact.filed < date.max:
                filings.setdefault(fact.filed, {})[fact.start, fact.end] = fact.val
    return dict(sorted(filings.items()))
