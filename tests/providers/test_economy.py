import asyncio
import json
from datetime import date, timedelta

import httpx
import numpy as np
import pytest

from app.providers import web
from app.providers.economy import AGENCIES
from app.providers.economy.bea import Bea
from app.providers.economy.bls import Bls
from app.providers.economy.treasury import Treasury
from app.settings import Settings
from tests.standins import every_provider_at
from tests.standins.economy import OVER_QUOTA
from tests.standins.macro import macro_server
from tests.vendor_data import needs_vendor_data
from tickcone.errors import ProviderError
from tickcone.stats.factors.outside import FIGURE_LIFE, as_known


@pytest.fixture
def macro():
    with macro_server() as server:
        yield server


def known_on(day, figures):
    days, values = zip(*sorted(figures.items()), strict=True)
    days = np.array(days, "datetime64[D]")
    return as_known(np.array([day], "datetime64[D]"), days, np.array(values), FIGURE_LIFE)[0]


def fetch(kind, server, *years, today=date(2026, 6, 1)):
    async def every_figure():
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            agency = kind(client, Settings(_env_file=None, **every_provider_at(server.url)), today)
            return {d: v async for reply in agency.figures(years) for d, v in reply.items()}

    return asyncio.run(every_figure())


def test_march_cpi_is_unknown_on_31_march(macro):
    for month in (1, 2, 3):
        macro.economy.cpi |= {date(2022, month, 1): 100, date(2023, month, 1): 100 + month}
    inflation = fetch(Bls, macro, 2023)
    assert known_on("2023-03-31", inflation) == pytest.approx(1)
    assert known_on("2023-04-11", inflation) == pytest.approx(2)
    assert known_on("2023-05-10", inflation) == pytest.approx(3)


def test_gdp_is_unknown_84_days_after_its_quarter(macro):
    macro.economy.gdp = {date(2024, 7, 1): 20_000, date(2025, 7, 1): 20_400}
    growth = fetch(Bea, macro, 2025)
    assert np.isnan(known_on("2025-12-23", growth))
    assert known_on("2026-01-02", growth) == pytest.approx(2)


def test_a_missing_month_shifts_no_other_and_the_documented_shape_is_read(macro):
    macro.economy.cpi = {date(2024, 10, 1): 50, date(2024, 11, 1): 100}
    macro.economy.cpi |= {date(2025, 10, 1): None, date(2025, 11, 1): 103}
    assert list(fetch(Bls, macro, 2025).values()) == pytest.approx([3])
    reply = json.loads(macro.economy.bls(2024, 2025))
    reply["Results"]["series"][0]["data"].append({"year": "2024", "period": "M13", "value": "9"})
    macro.economy.faults["bls"] = json.dumps(reply | {"Results": [reply["Results"]]}).encode()
    assert list(fetch(Bls, macro, 2025).values()) == pytest.approx([3])


def test_queries_of_ten_years_leave_no_month_out(macro):
    macro.serve_generated()
    assert sum(day.year < 2026 for day in fetch(Bls, macro, *range(2007, 2026))) > 19 * 12
    months = sorted(fetch(Bls, macro, 2016, 2025))
    assert max(np.diff(months)) == timedelta(31)
    assert macro.economy.asked[:3] == [
        ("bls", 2016, 2025),
        ("bls", 2007, 2016),
        ("bls", 1998, 2007),
    ]


def test_a_rate_of_zero_is_a_value_whichever_column_has_it(macro):
    macro.economy.rates = {date(1995, 3, 1): 6, date(2025, 3, 25): 0, date(2025, 3, 26): None}
    assert fetch(Treasury, macro, 1995, 2025) == {date(1995, 3, 6): 6, date(2025, 3, 30): 0}
    assert fetch(Treasury, macro, 2026, today=date(2026, 1, 2)) == {}


@needs_vendor_data
def test_recorded_inflation_peaks_at_nine_percent_once_june_2022_is_out(macro):
    macro.serve_recorded()
    inflation = fetch(Bls, macro, 2022)
    assert known_on("2022-07-12", inflation) < 8.7
    assert known_on("2022-08-09", inflation) == pytest.approx(9, abs=0.05)


GDP = b'%SeriesCode,Period,Value\nA191RX,2024Q1,"23,000,000"\n'
NONSENSE = {
    Bea: [GDP + b'A191RX,2025Q1,"23,5', GDP + b'A191RX,2025Q1,"23,500"', GDP + b"A191RX,2025Q5,1"],
    Bls: [OVER_QUOTA, b'{"status": "REQUEST_SUCCEEDED", "Results": {"series": []}}', b"[]"],
    Treasury: [
        b'Date,"3 Mo"\n03/25/2025,nan',
        b'Date,"3 Mo"\n03/25/2019,1',
        b'Date,"6 Mo"\n03/25/2025,1',
        b'Date,"3 Mo","6 Mo"\n03/25/2025,1',
    ],
}


@pytest.mark.parametrize("kind", AGENCIES)
def test_refusals_nonsense_and_silence_are_provider_errors(macro, monkeypatch, kind):
    for answer in [403, 404, 429, 500, b"", b"<html>\nBack soon", b"\xff\xfe", *NONSENSE[kind]]:
        macro.economy.faults[kind.__name__.lower()] = answer
        with pytest.raises(ProviderError, match=kind.title):
            fetch(kind, macro, 2025)
    monkeypatch.setattr(web, "SECONDS_PER_REQUEST", 0.05)
    monkeypatch.setattr(kind, "seconds", None)
    macro.flow.clear()
    with pytest.raises(ProviderError, match="could not be reached"):
        fetch(kind, macro, 2025)
