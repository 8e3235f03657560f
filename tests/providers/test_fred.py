import asyncio
from datetime import date

import httpx
import numpy as np
import pytest

from app.providers.fred import SERIES, Fred, read_series
from tests.standins.macro import fred_path, fred_table, macro_server
from tests.vendor_data import DATA, needs_vendor_data
from tickcone.errors import ProviderError
from tickcone.stats.factors.outside import FIGURE_LIFE, as_known


def known_on(day, figures):
    days, values = np.array(list(figures), "datetime64[D]"), np.array(list(figures.values()))
    return as_known(np.array([day], "datetime64[D]"), days, values, FIGURE_LIFE)[0]


def fetch_rate(url):
    async def fetch():
        async with httpx.AsyncClient() as client:
            return await Fred(client, url).factor("rate")

    return asyncio.run(fetch())


def test_march_cpi_is_unknown_on_31_march():
    levels = {f"2022-0{month}-01": 100 for month in (1, 2, 3)}
    levels |= {"2023-01-01": 101, "2023-02-01": 102, "2023-03-01": 103}
    inflation = read_series(fred_table("CPIAUCSL", levels), SERIES["inflation"])
    assert known_on("2023-03-31", inflation) == pytest.approx(1)
    assert known_on("2023-04-11", inflation) == pytest.approx(2)
    assert known_on("2023-05-10", inflation) == pytest.approx(3)


def test_gdp_is_unknown_84_days_after_its_quarter():
    table = fred_table("GDPC1", {"2024-07-01": 200, "2025-07-01": 204})
    growth = read_series(table, SERIES["growth"])
    assert np.isnan(known_on("2025-12-23", growth))
    assert known_on("2026-01-02", growth) == pytest.approx(2)


@pytest.mark.parametrize("gap", ["", "."])
def test_a_missing_month_shifts_no_other(gap):
    levels = {"2024-10-01": 50, "2024-11-01": 100, "2025-10-01": gap, "2025-11-01": 103}
    inflation = read_series(fred_table("CPIAUCSL", levels), SERIES["inflation"])
    assert list(inflation.values()) == pytest.approx([3])


@needs_vendor_data
@pytest.mark.parametrize("file", ["CPIAUCSL.csv", "old_header_CPIAUCSL.csv"])
def test_recorded_inflation_peaks_at_nine_percent_once_june_2022_is_out(file):
    inflation = read_series((DATA / "macro" / file).read_bytes(), SERIES["inflation"])
    assert known_on("2022-07-12", inflation) < 8.7
    assert known_on("2022-08-09", inflation) == pytest.approx(9, abs=0.05)


def test_a_rate_of_zero_is_a_value():
    with macro_server() as server:
        server.answers[fred_path("DGS3MO")] = b"DATE,DGS3MO\n2020-03-25,0.00\n2020-03-26,.\n"
        assert fetch_rate(server.url + "/") == {date(2020, 3, 30): 0}


@pytest.mark.parametrize(
    "answer",
    [
        404,
        429,
        500,
        b"",
        b"<html>Back soon, sorry</html>",
        b"\xff\xfe",
        b"DATE,DGS3MO\n",
        b"DATE,DGS3MO\n2020-03-25,nan",
        b"DATE,DGS3MO\n2020-03-25,1\n2020-0",
        b"DATE,GDPC1\n2020-01-01,1",
    ],
)
def test_an_unusable_answer_is_a_provider_error(answer):
    with macro_server() as server:
        server.answers[fred_path("DGS3MO")] = answer
        with pytest.raises(ProviderError, match="FRED"):
            fetch_rate(server.url)


def test_a_server_that_has_gone_is_a_provider_error():
    with macro_server() as server:
        pass
    with pytest.raises(ProviderError, match="could not be reached"):
        fetch_rate(server.url)
