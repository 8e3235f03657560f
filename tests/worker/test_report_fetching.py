"""Report dates, fetched when a ticker is added and each night."""

import time

import pytest

from tests.api.test_reports import dates, send, trainings, version
from tests.generated import random_walk
from tests.service import until
from tests.standins.macro import CONTACT, LISTINGS, macro_server, quarterly_filings
from tests.standins.yahoo import Earnings, Listing, crypto
from tests.worker.test_nightly import evening_of, run_night

PAST = ["2024-01-25", "2024-04-25"]


def after_close(*days):
    return [f"{day}T21:30Z" for day in days]


def announce(yahoo, *coming, past=PAST, symbol="ACME", **more):
    yahoo.earnings[symbol] = Earnings(after_close(*past), coming=after_close(*coming), **more)


def add(api, yahoo, *symbols):
    api.now = evening_of("2024-06-28")
    for symbol in symbols:
        yahoo.listings.setdefault(symbol, Listing(random_walk(30)))
    api.result("/tickers", {"symbols": symbols})
    api.settle()


def night(api, yahoo, day):
    """The night's result, and what it asked Yahoo for."""
    yahoo.date_requests.clear()
    job = run_night(day, api)[0]
    assert job["state"] == "succeeded", job
    return job["result"], [kind for kind, _ in yahoo.date_requests]


def test_a_new_company_gets_its_dates_and_nothing_else_is_asked_about(api, yahoo):
    announce(yahoo, "2024-07-25", estimate=True)
    yahoo.listings["ACME"] = Listing(random_walk(30))
    yahoo.listings["FUND"] = Listing(random_walk(30), instrument="ETF")
    yahoo.listings["BTC-USD"] = crypto(random_walk(30, calendar="24/7"))
    add(api, yahoo, "FUND", "BTC-USD")
    api.result("/tickers/ACME/refresh")
    api.settle()
    assert dates(api) == [*PAST, "2024-07-25"]
    assert api.read("/tickers/ACME")["next_report"] == {
        "date": "2024-07-25",
        "timing": "after_close",
        "source": "yahoo",
        "confirmed": False,
    }
    assert yahoo.date_requests == [("calendar", "ACME"), ("page", "ACME")]

    before = version(api), trainings(api), api.sql("SELECT revision FROM state")
    assert api.result("/reports/refresh", tickers="ACME,FUND")["changed"] == []
    assert (version(api), trainings(api), api.sql("SELECT revision FROM state")) == before
    assert len(yahoo.date_requests) == 4


def test_a_quarter_of_nights(api, yahoo):
    announce(yahoo, "2024-07-23", estimate=True)
    add(api, yahoo, "ACME")
    assert night(api, yahoo, "2024-06-29")[1] == ["calendar"]
    announce(yahoo, "2024-07-25")
    assert night(api, yahoo, "2024-07-01")[1] == ["calendar"]
    assert dates(api) == [*PAST, "2024-07-25"]

    # Yahoo moves on at once, and has the result only later.
    announce(yahoo, "2024-10-24", estimate=True)
    assert night(api, yahoo, "2024-07-25")[1] == ["calendar"]
    assert night(api, yahoo, "2024-07-26")[1] == ["calendar", "page"]
    assert night(api, yahoo, "2024-07-27")[1] == ["calendar"]
    assert dates(api) == [*PAST, "2024-07-25", "2024-10-24"]
    assert night(api, yahoo, "2024-09-30")[1] == ["calendar", "page"]

    announce(yahoo, "2024-11-20")
    night(api, yahoo, "2024-10-01")
    assert dates(api)[3:] == ["2024-11-20"]
    announce(yahoo)
    night(api, yahoo, "2024-10-02")
    assert dates(api)[3:] == []


def test_an_estimate_that_passes_goes_until_the_report_is_known(lite, yahoo):
    announce(yahoo, "2024-07-10", estimate=True)
    add(lite, yahoo, "ACME")
    yahoo.date_faults["calendar"] = 500, b""
    night(lite, yahoo, "2024-07-11")
    assert dates(lite) == PAST
    yahoo.date_faults.clear()
    assert night(lite, yahoo, "2024-07-12")[1] == ["calendar", "page"]
    assert dates(lite) == PAST

    announce(yahoo, "2024-10-24", past=[*PAST, "2024-07-16"], estimate=True)
    night(lite, yahoo, "2024-07-17")
    assert dates(lite) == [*PAST, "2024-07-16", "2024-10-24"]


def test_the_users_dates_win_on_later_nights_too(api, yahoo):
    announce(yahoo, "2024-07-25", estimate=True)
    add(api, yahoo, "ACME")
    send(api, "ACME,2024-04-24,", "ACME,2024-08-15,")
    for coming, estimate in (("2024-07-25", True), ("2024-08-14", False)):
        announce(yahoo, coming, estimate=estimate)
        api.result("/reports/refresh", tickers="ACME")
        assert dates(api) == ["2024-01-25", "2024-04-24", "2024-08-15"]


def test_the_night_trains_once_and_publishes_with_the_new_date(lite, yahoo):
    bars = random_walk(600)
    past = [str(day) for day in bars.date[-60::-63]]
    announce(yahoo, past=past)
    yahoo.listings["ACME"] = Listing(bars[:-1])
    add(lite, yahoo, "ACME")
    trained = trainings(lite)
    yahoo.listings["ACME"] = Listing(bars)
    announce(yahoo, "2024-07-02", past=past)
    result, _ = night(lite, yahoo, "2024-06-28")
    assert (result["reports"]["changed"], trainings(lite)) == (["ACME"], trained + 1)
    forecast = lite.read("/tickers/ACME/forecast", days=5)
    assert (forecast["next_report"]["date"], forecast["model_id"]) == (
        "2024-07-02",
        result["trained"]["id"],
    )
    published = lite.read("/track-record/rows")["rows"][1]
    assert published["lo80"] == pytest.approx(forecast["points"][-1]["lo80"])


@pytest.mark.parametrize(("status", "asked"), [(500, 3), (429, 1)])
def test_trouble_stops_the_asking_and_harms_nothing(lite, yahoo, status, asked):
    symbols = list("ABCDE")
    for symbol in symbols:
        announce(yahoo, "2024-07-25", symbol=symbol)
    add(lite, yahoo, *symbols)
    yahoo.date_faults["calendar"] = status, b"Sorry"
    result, _ = night(lite, yahoo, "2024-06-29")
    assert len(set(yahoo.date_requests)) == asked
    assert [str(status) in one["error"] for one in result["reports"]["tickers"]] == [True] * asked
    assert f"{5 - asked} more" in result["reports"]["stopped"][0]
    assert {one["state"] for one in result["tickers"]} == {"succeeded"}
    for ticker in lite.read("/tickers")["tickers"]:
        assert (ticker["last_error"], len(dates(lite, ticker["ticker"]))) == (None, 3)


def test_prices_dont_wait_for_dates_that_hang(lite, yahoo):
    yahoo.dates_flow.clear()
    yahoo.listings = {symbol: Listing(random_walk(30)) for symbol in ("ACME", "BOLT")}
    lite.result("/tickers/ACME/refresh")
    until(lambda: yahoo.date_requests)
    began = time.monotonic()
    lite.result("/tickers/BOLT/refresh")
    assert time.monotonic() - began < lite.ctx.settings.yahoo_timeout / 4
    yahoo.dates_flow.set()


def test_offline_nobody_is_asked(lite, yahoo):
    add(lite, yahoo, "ACME")
    lite.ctx.settings.offline = True
    assert "OFFLINE" in lite.job("/reports/refresh")["error"]
    assert night(lite, yahoo, "2024-06-29")[1] == []


def test_sec_fills_in_where_the_provider_has_no_past(start, database_url, yahoo):
    def asked():
        paths = [path for path, _ in sec.requests if "submissions" in path]
        sec.requests.clear()
        return sorted(path.removeprefix("/submissions/CIK000000000") for path in paths)

    with macro_server() as sec:
        sec.serve_generated("ACME", "BOLT", "FILE")
        older, recent = quarterly_filings([2023]), quarterly_filings([2024])
        for number in (1, 2, 3):
            sec.serve_filings(number, recent[:6], older)
        api = start(database_url, sec_url=sec.url, sec_contact=CONTACT)
        announce(yahoo)
        announce(yahoo, "2024-07-23", past=[], symbol="BOLT")
        add(api, yahoo, "ACME", "BOLT")
        api.upload("FILE", random_walk(30))
        api.settle()
        assert asked() == ["2-submissions-001.json", "2.json", "3-submissions-001.json", "3.json"]
        sources = [one["source"] for one in api.read("/tickers/BOLT/reports")["reports"]]
        assert sources == ["sec"] * 6 + ["yahoo"]
        assert dates(api, "FILE") == dates(api, "BOLT")[:-1]

        night(api, yahoo, "2024-06-29")
        assert asked() == []
        sec.serve_filings(3, recent[:9], older)
        night(api, yahoo, "2024-07-30")
        assert (asked(), dates(api, "FILE")[6:]) == (["2.json", "3.json"], ["2024-07-23"])

        sec.answers[LISTINGS] = 503
        assert "503" in night(api, yahoo, "2024-08-30")[0]["reports"]["stopped"][0]
        assert len(dates(api, "FILE")) == 7
