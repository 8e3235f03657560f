"""A company's reported earnings per share and revenue, from SEC's XBRL facts, and its filings."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import httpx
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from app.providers.filings import Filings
from app.providers.sec_reports import RESULTS_ITEM_SINCE, FilingColumns, reports_in
from app.providers.web import NoSuchDocument, PacedClient
from tickcone.prices.reports import Report

# By taxonomy. Companies move between tags over the years; of a filing's several, the earlier wins.
EARNINGS_TAGS = {
    "us-gaap": (
        "EarningsPerShareDiluted",
        "EarningsPerShareBasicAndDiluted",
        "EarningsPerShareBasic",
    ),
    "ifrs-full": (
        "DilutedEarningsLossPerShare",
        "BasicAndDilutedEarningsLossPerShare",
        "BasicEarningsLossPerShare",
    ),
}
REVENUE_TAGS = {
    "us-gaap": (
        "Revenues",
        "RevenueFromContractWithCustomerExcludingAssessedTax",
        "SalesRevenueNet",
    ),
    "ifrs-full": ("Revenue", "RevenueFromContractsWithCustomers"),
}
_OLDER_LISTS = 10  # Large banks have dozens, nearly all of prospectuses.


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


class _CompanyFacts(BaseModel):
    # Only our tags are validated, of the hundreds that a company uses.
    facts: dict[str, dict[str, Any]]


class _OlderFilings(BaseModel):
    name: str = Field(pattern=r"^[\w-]+\.json$")
    last_day: date = Field(date.max, alias="filingTo")


class _FilingLists(BaseModel):
    recent: FilingColumns
    files: list[_OlderFilings] = []


class _Submissions(BaseModel):
    filings: _FilingLists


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

    async def report_dates(self, number: int, *, whole: bool) -> list[Report]:
        """Without `whole`, only from the newest list: a year's filings, or the last thousand."""
        folder = f"{self._data_url}/submissions"
        try:
            body = await self._client.get(f"{folder}/CIK{number:010}.json")
            lists = _Submissions.model_validate_json(body).filings
            filings = await asyncio.to_thread(lists.recent.filings)
            older = [file for file in lists.files if whole and file.last_day >= RESULTS_ITEM_SINCE]
            for file in sorted(older, key=lambda one: one.last_day, reverse=True)[:_OLDER_LISTS]:
                page = FilingColumns.model_validate_json(
                    await self._client.get(f"{folder}/{file.name}")
                )
                filings += await asyncio.to_thread(page.filings)
            return await asyncio.to_thread(reports_in, filings)
        except (ValueError, OverflowError) as error:
            raise self._client.failure("sent no readable list of filings") from error


def read_company(body: bytes) -> Company:
    facts = _CompanyFacts.model_validate_json(body).facts
    return Company(
        earnings=_filings(facts, EARNINGS_TAGS, "[A-Z]{3}/shares"),
        revenue=_filings(facts, REVENUE_TAGS, "[A-Z]{3}"),
    )


def _filings(
    facts: dict[str, dict[str, Any]], tags: Mapping[str, Sequence[str]], units: str
) -> Filings:
    """In one currency and under one set of rules: the latest used, and of those the most used.

    Periods are told by their dates: a fact's `fy` and `fp` are those of the filing.
    """
    by_basis: defaultdict[tuple[str, str], Filings] = defaultdict(dict)
    for taxonomy, names in tags.items():
        for name in reversed(names):
            concept = _Concept.model_validate(facts.get(taxonomy, {}).get(name, {}))
            for unit in filter(re.compile(units).fullmatch, concept.units):
                for fact in concept.units[unit]:
                    if fact.start and fact.start < fact.end <= fact.filed < date.max:
                        periods = by_basis[taxonomy, unit].setdefault(fact.filed, {})
                        periods[fact.start, fact.end] = fact.val
    return dict(sorted(max(by_basis.values(), key=_reach, default={}).items()))


def _reach(filings: Filings) -> tuple[date, int]:
    ends = [end for periods in filings.values() for _, end in periods]
    return max(ends), len(ends)
