"""A provider is its own module, a line of the table and its settings."""

from pathlib import Path

import pytest

from app.providers import table
from app.providers.interface import Download, Outage, Pace, PriceProvider, RateLimited
from app.services.prices import refresh
from tests.generated import random_walk
from tests.standins.yahoo import Listing
from tests.worker.test_nightly import run_night

ROOT = Path(__file__).parents[2]
BARS = random_walk(100, 1)


@pytest.fixture
def almanac(monkeypatch):
    class Almanac(PriceProvider):
        name = "almanac"
        title = "The Almanac"
        bars = BARS[:-2]
        failures = []
        starts = []

        def pace(self):
            return Pace(pause=0, backoff=0.001)

        async def fetch_prices(self, symbol, start):
            self.starts.append(start)
            if self.failures:
                raise self.failures.pop()
            return Download(self.bars.between(start, None), [], "Acme", "USD", "XNYS", [])

    monkeypatch.setitem(table.PROVIDERS, Almanac.name, Almanac)
    return Almanac


def add_through(provider, api, symbol):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refresh, "DEFAULT_PROVIDER", provider.name)
        return api.job(f"/tickers/{symbol}/refresh")


def test_each_ticker_is_refreshed_through_its_own_provider(almanac, start, yahoo):
    api = start()
    almanac.failures += [Outage("Away."), RateLimited("Slow down.")]
    assert add_through(almanac, api, "ACME")["result"]["inserted"] == 98
    yahoo.listings["BOLT"] = Listing(random_walk(100, 2))
    api.result("/tickers/BOLT/refresh")
    listed = [(one["source"], one["provider"]) for one in api.read("/tickers")["tickers"]]
    assert listed == [("almanac", "The Almanac"), ("yahoo", "Yahoo")]
    source = api.read("/openapi.json")["components"]["schemas"]["Ticker"]["properties"]["source"]
    assert source["enum"] == ["yahoo", "tiingo", "almanac", "file", "simulated"]

    almanac.bars = BARS[:-1]
    assert api.result("/tickers/ACME/refresh")["inserted"] == 1
    assert almanac.starts[-1] == BARS.date[-12]
    almanac.bars = BARS
    run_night(BARS.date[-1], api)
    assert api.closes("ACME") == BARS.close.tolist()
    assert {symbol for symbol, _ in yahoo.downloads} == {"BOLT"}


def test_messages_name_the_provider_by_its_title(almanac, start):
    api = start()
    api.upload("ACME", random_walk(100, 2))
    assert "The Almanac says" in add_through(almanac, api, "ACME")["error"]
    api.ctx.settings.offline = True
    assert "The Almanac was not asked" in add_through(almanac, api, "BOLT")["error"]


@pytest.mark.parametrize("name", table.PROVIDERS)
def test_a_provider_is_named_only_in_its_module_the_table_and_the_settings(name):
    allowed = (f"app/providers/{name}", "app/providers/table.py", "app/settings.py")
    # These know the headings in users' files.
    allowed += ("tickcone/files/ticker_list.py", "tickcone/files/holdings/headings.py")
    naming = [
        path.relative_to(ROOT).as_posix()
        for package in ("app", "tickcone")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".js", ".html", ".css") and name in path.read_text().lower()
    ]
    assert [path for path in naming if not path.startswith(allowed)] == []
