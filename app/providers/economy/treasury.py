"""The three-month yield, from the Treasury's par yield curve: a file for each year."""

import csv
from collections.abc import AsyncIterator, Sequence
from datetime import date, timedelta

from app.providers.economy.agency import Agency, Figures

_FOLDER = "/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv"


class Treasury(Agency):
    title = "The Treasury"
    factor = "rate"
    setting = "treasury_url"
    home = "https://home.treasury.gov"
    step = timedelta(3)  # from Friday to Monday
    out_after = timedelta(1)
    counts_after = timedelta(5)  # allows for a long weekend

    async def by_period(self, years: Sequence[int]) -> AsyncIterator[Figures]:
        for year in years:
            query = f"type=daily_treasury_yield_curve&field_tdr_date_value={year}&page&_format=csv"
            rates = _rates(await self.client.get(f"{self.url}{_FOLDER}/{year}/all?{query}"), year)
            if rates or self.today > date(year, 1, 7):  # A year's file starts empty.
                yield rates


def _rates(body: bytes, year: int) -> Figures:
    """The columns differ from year to year."""
    rates = {}
    for row in csv.DictReader(body.decode("utf-8-sig").splitlines()):
        month, day, its_year = map(int, row["Date"].split("/"))
        if its_year != year or None in row.values():
            raise ValueError("another year's file, or one that was cut short")
        if row["3 Mo"] not in ("", "N/A"):
            rates[date(year, month, day)] = float(row["3 Mo"])
    return rates
