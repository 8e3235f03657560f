"""Late days, on a moved clock."""

import asyncio
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from app.services.catching_up import queue_catching_up
from app.services.nightly import queue_due_night
from tests.generated import random_walk
from tests.service import until
from tests.standins.markets import COIN, CURRENCY, FUTURE, HOUR, US_SHARE, WARSAW_SHARE
from tests.standins.yahoo import Listing
from tests.worker.test_nightly import evening_of, run_night

MARKETS = {
    "ACME": US_SHARE,
    "PKO.WA": WARSAW_SHARE,
    "GC=F": FUTURE,
    "BTC-USD": COIN,
    "EURUSD=X": CURRENCY,
}


def tick(now, *servers):
    async def look(ctx):
        await queue_due_night(ctx)
        await asyncio.gather(queue_catching_up(ctx), queue_catching_up(ctx))

    for server in servers:
        server.now = now
    for server in servers:
        server.call(look)
    until(lambda: not servers[0].sql("SELECT id FROM jobs WHERE ended_at IS NULL"))


def jobs(api, kind):
    return api.read("/jobs", kind=kind)["jobs"]


def next_days(api):
    return [row for row in api.read("/track-record/rows")["rows"] if row["horizon"] == 1]


def a_week(api, yahoo, seed, markets=MARKETS, count=100):
    """From a Monday evening to the next, with a holiday in New York. Gives each symbol's bars."""
    bars = {one: market.bars(seed + at, count) for at, (one, market) in enumerate(markets.items())}
    now = datetime(2024, 6, 18, 0, 20, tzinfo=UTC)
    yahoo.listings["DEAD"] = Listing(random_walk(100, end="2024-06-17"), instrument="ETF")
    for step in range(7 * 24 * 3):
        for symbol, market in markets.items():
            yahoo.listings[symbol] = market.listing(bars[symbol], now, seed)
        if step:
            tick(now, api)
        else:
            api.now = now
            api.result("/tickers", {"symbols": list(yahoo.listings)})
            api.settle()
            yahoo.downloads.clear()
        now += timedelta(minutes=20)
    return bars


def test_a_summer_week_of_gaps_leaves_every_forecast_live(lite, yahoo):
    bars = a_week(lite, yahoo, seed=0)
    rows = [row for row in next_days(lite) if row["ticker"] in MARKETS]
    for row in rows:
        own = bars[row["ticker"]]
        assert row["last_close"] == own.close[own.date.astype(str) == row["origin"]]
        known_at = MARKETS[row["ticker"]].known_at(row["target"])
        assert row["live"] == (datetime.fromisoformat(row["published_at"]) < known_at)
    written = Counter(row["ticker"] for row in rows)
    assert written == {"ACME": 4, "PKO.WA": 5, "GC=F": 4, "BTC-USD": 7, "EURUSD=X": 5}
    # A currency's next close is fixed as its day ends, except on a Friday.
    assert Counter(row["ticker"] for row in rows if row["live"]) == {**written, "EURUSD=X": 1}

    asked = Counter(symbol for symbol, _ in yahoo.downloads)
    assert asked["EURUSD=X"] == 7
    assert asked["GC=F"] == 7 + 4
    assert asked["DEAD"] <= 7 + 16
    assert max(asked.values()) <= 7 * 7
    assert len(jobs(lite, "train")) == 1 + 7
    *earlier, _ = reversed(jobs(lite, "catch_up"))
    assert all(job["result"]["published"] for job in earlier)


def test_a_late_day_is_fetched_once_by_two_workers_after_a_restart(start, database_url, yahoo):
    first, bars = start(database_url), random_walk(100)
    yahoo.listings["ACME"] = Listing(bars[:-1])
    first.result("/tickers/ACME/refresh")
    assert run_night("2024-06-28", first)[0]["result"]["published"] == 0
    first.stop()

    servers = start(database_url), start(database_url)
    yahoo.listings["ACME"] = Listing(bars)
    yahoo.downloads.clear()
    tick(evening_of("2024-06-28") + HOUR / 2, *servers)
    assert yahoo.downloads == []
    for hours in (1, 2, 3):
        tick(evening_of("2024-06-28") + hours * HOUR, *servers)
    assert len(yahoo.downloads) == len(jobs(servers[0], "catch_up")) == 1
    assert [(row["origin"], row["live"]) for row in next_days(servers[1])] == [("2024-06-28", True)]


def test_a_few_speak_for_an_exchange_until_the_last_chance(lite, yahoo):
    symbols = [f"S{number}" for number in range(14)]
    yahoo.listings = dict.fromkeys(symbols, Listing(random_walk(31)[:-2], instrument="ETF"))
    lite.result("/tickers", {"symbols": symbols})
    run_night("2024-06-27", lite)
    for hours, asked in ((1, 10), (18.1, 14)):
        yahoo.downloads.clear()
        tick(evening_of("2024-06-27") + hours * HOUR, lite)
        assert len(yahoo.downloads) == asked


def test_a_removed_ticker_is_not_waited_for(lite, yahoo):
    yahoo.listings["ACME"] = Listing(random_walk(30)[:-1])
    lite.result("/tickers/ACME/refresh")
    run_night("2024-06-28", lite)
    lite.delete("/tickers/ACME")
    tick(evening_of("2024-06-28") + HOUR, lite)
    assert (lite.read("/tickers")["tickers"], jobs(lite, "catch_up")) == ([], [])


def test_offline_nothing_is_waited_for(lite, yahoo):
    yahoo.listings["ACME"] = Listing(random_walk(100)[:-1])
    lite.result("/tickers/ACME/refresh")
    run_night("2024-06-28", lite)
    lite.ctx.settings.offline = True
    tick(evening_of("2024-06-29"), lite)
    assert ([row["live"] for row in next_days(lite)], jobs(lite, "catch_up")) == ([False], [])


@pytest.mark.parametrize(("clock", "written"), [("15:59", 0), ("16:01", 4)])
def test_nothing_is_published_from_a_bar_that_may_still_move(start, yahoo, clock, written):
    api = start(refresh_at=clock)
    api.now = datetime.fromisoformat(f"2024-06-28T{clock}-04:00")
    opens = int(api.now.timestamp()) - 20_000
    yahoo.listings["ACME"] = Listing(random_walk(100), session=(opens, opens + 60, opens + 60))
    api.result("/tickers/ACME/refresh")
    tick(api.now, api)
    assert api.read("/track-record")["published"] == written


@pytest.mark.parametrize(("arrives", "hours"), [(True, [1]), (False, [18, 19])])
def test_a_portfolio_waits_for_its_holdings_while_it_can_be_live(lite, yahoo, arrives, hours):
    bars = random_walk(300, end="2024-06-27")
    yahoo.listings = {"ACME": Listing(bars), "LATE": Listing(bars[:-1])}
    lite.now = night = evening_of("2024-06-27")
    lite.result("/tickers", {"symbols": ["ACME", "LATE"]})
    holdings = [{"ticker": symbol, "quantity": 10} for symbol in yahoo.listings]
    lite.put("/portfolios/mine", json={"currency": "USD", "holdings": holdings})
    query = "SELECT origin, live FROM portfolio_forecasts"
    tick(night, lite)
    assert lite.sql(query) == []
    yahoo.listings["LATE"] = Listing(bars if arrives else bars[:-1])
    for hour in hours:
        tick(night + hour * HOUR, lite)
    assert lite.sql(query) == [("2024-06-27", True)]
