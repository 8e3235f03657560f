"""GDP growth, inflation and the bill rate from FRED, in percent, by the day each was public."""

import csv
import math
from datetime import date, timedelta
from typing import NamedTuple

import httpx

from app.providers.web import PacedClient


class FredSeries(NamedTuple):
    code: str
    # Rows are dated at their period's start. This many days later the figure is safely out.
    delay: int
    year_on_year: bool


SERIES = {
    "growth": FredSeries("GDPC1", 92 + 90, year_on_year=True),  # has taken 84 days after a quarter
    "inflation": FredSeries("CPIAUCSL", 31 + 35, year_on_year=True),  # usually takes two weeks
    "rate": FredSeries("DGS3MO", 5, year_on_year=False),  # allows for a long weekend
}


class Fred:
    def __init__(self, client: httpx.AsyncClient, base_url: str) -> None:
        self._client = PacedClient("FRED", client, pause=0.5)
        self._base_url = base_url.rstrip("/")

    async def factor(self, name: str) -> dict[date, float]:
        series = SERIES[name]
        body = await self._client.get(f"{self._base_url}/graph/fredgraph.csv?id={series.code}")
        try:
            return read_series(body, series)
        except (ValueError, OverflowError, csv.Error) as error:
            raise self._client.failure(f"sent no readable table of {series.code}") from error


def read_series(body: bytes, series: FredSeries) -> dict[date, float]:
    (_, code), *rows = filter(None, csv.reader(body.decode("utf-8-sig").splitlines()))
    values = {date.fromisoformat(day): float(text) for day, text in rows if text not in ("", ".")}
    if series.year_on_year:
        # By date and not by row, because a month can be missing.
        values = {
            day: 100 * (value / earlier - 1)
            for day, value in values.items()
            if (earlier := values.get(day.replace(year=day.year - 1)))
        }
    if code != series.code or not values or not all(map(math.isfinite, values.values())):
        raise ValueError("not this series' figures")
    return {day + timedelta(series.delay): value for day, value in values.items()}
