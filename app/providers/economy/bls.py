"""Consumer prices, from the Bureau of Labor Statistics' keyless API: 25 queries a day."""

from collections.abc import AsyncIterator, Sequence
from datetime import date, timedelta

from pydantic import BaseModel, Field

from app.providers.economy.agency import Agency, Figures, year_on_year
from app.providers.interface import RateLimited

_CPI = "CUSR0000SA0"  # all items, all urban consumers, seasonally adjusted
_YEARS_A_QUERY = 10
_YEARS_AVERAGE, _NEVER_COLLECTED = "M13", "-"


class _Level(BaseModel):
    year: int
    period: str = Field(pattern=r"^M\d\d$")
    value: str


class _Series(BaseModel):
    name: str = Field(alias="seriesID")
    data: list[_Level]


class _Results(BaseModel):
    series: list[_Series] = []


class _Reply(BaseModel):
    status: str
    # Replies have one, and BLS's documentation a list of one.
    results: _Results | list[_Results] = Field([], alias="Results")


class Bls(Agency):
    title = "BLS"
    factor = "inflation"
    setting = "bls_url"
    home = "https://api.bls.gov"
    step = timedelta(31)
    out_after = timedelta(31 + 24)  # It usually takes two weeks.
    counts_after = timedelta(31 + 35)

    async def by_period(self, years: Sequence[int]) -> AsyncIterator[Figures]:
        """Always ten years, which costs no more and brings five years' seasonal revisions."""
        while years:
            base_year = years[0] - _YEARS_A_QUERY + 1
            query = {"seriesid": [_CPI], "startyear": str(base_year), "endyear": str(years[0])}
            body = await self.client.get(f"{self.url}/publicAPI/v1/timeseries/data/", query)
            yield year_on_year(_levels(_Reply.model_validate_json(body)))
            years = [year for year in years if year <= base_year]


def _levels(reply: _Reply) -> Figures:
    if reply.status == "REQUEST_NOT_PROCESSED":  # It comes with status 200.
        raise RateLimited(
            "BLS refused the query; it allows 25 a day from one address. Stored figures are kept; "
            "try again tomorrow."
        )
    results = reply.results[0] if isinstance(reply.results, list) else reply.results
    return {
        date(level.year, int(level.period[1:]), 1): float(level.value)
        for series in results.series
        for level in series.data
        if series.name == _CPI
        and level.period != _YEARS_AVERAGE
        and level.value != _NEVER_COLLECTED
    }
