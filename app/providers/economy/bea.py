"""Real GDP, from the Bureau of Economic Analysis' file of every quarterly series."""

import asyncio
import csv
import re
from collections.abc import AsyncIterator, Sequence
from datetime import date, timedelta

from app.providers.economy.agency import Agency, Figures, year_on_year

_REAL_GDP = re.compile(rb"\nA191RX,([^\r\n]*)")


class Bea(Agency):
    title = "BEA"
    factor = "growth"
    setting = "bea_url"
    home = "https://apps.bea.gov"
    step = timedelta(92)
    out_after = timedelta(92 + 85)  # It has taken 84 days after a quarter.
    counts_after = timedelta(92 + 90)
    # The file has some 35 MB.
    rest = timedelta(3)
    seconds = 300

    async def by_period(self, years: Sequence[int]) -> AsyncIterator[Figures]:
        body = await self.client.get(f"{self.url}/national/Release/TXT/NipaDataQ.txt")
        yield year_on_year(await asyncio.to_thread(_levels, body))


def _levels(body: bytes) -> Figures:
    """A row reads A191RX,2025Q1,"23,548,210"."""
    levels = {}
    for period, level in csv.reader(map(bytes.decode, _REAL_GDP.findall(body)), strict=True):
        year, quarter = map(int, period.split("Q"))
        levels[date(year, 3 * quarter - 2, 1)] = float(level.replace(",", ""))
    return levels
