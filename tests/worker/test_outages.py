"""A provider that stays away."""

import pytest

from tests.generated import random_walk
from tests.standins.markets import HOUR
from tests.standins.yahoo import NOT_FOUND, Listing
from tests.worker.test_catching_up import jobs, next_days, tick
from tests.worker.test_nightly import evening_of, run_night
from tests.worker.test_report_fetching import announce

BARS = random_walk(100)
TOO_MANY = 429, b"Too Many Requests"
NIGHT = evening_of("2024-06-28")


def go_out(yahoo, reply=TOO_MANY, after=0):
    """Gives the list of every request from now on. `del yahoo.reply` ends the outage."""
    requests, usual = [], yahoo.reply

    def refuse(path, query):
        requests.append(path)
        return usual(path, query) if len(yahoo.downloads) < after else reply

    yahoo.downloads.clear()
    yahoo.reply = refuse
    return requests


def track(api, yahoo, count, **listing):
    symbols = [f"S{number:03}" for number in range(count)]
    api.now = evening_of("2024-06-27")
    yahoo.listings.update(dict.fromkeys(symbols, Listing(BARS[:-1], **listing)))
    api.result("/tickers", {"symbols": symbols})
    api.settle()
    yahoo.listings.update(dict.fromkeys(symbols, Listing(BARS, **listing)))
    return symbols


def gauges(api):
    lines = (line.rpartition(" ") for line in api.get("/metrics").text.splitlines())
    return {name: value for name, _, value in lines}


def test_a_lasting_429_is_one_outage_and_the_next_good_hour_mends_it(api, yahoo):
    symbols = track(api, yahoo, 8)
    api.now = NIGHT
    api.upload("FILE", BARS)
    api.settle()
    trainings, requests = len(jobs(api, "train")), go_out(yahoo)
    (night,) = run_night("2024-06-28", api)
    assert night["state"] == "failed"
    assert "8 tickers wait. Yahoo is limiting requests (429)" in night["error"]
    assert {one["state"] for one in night["result"]["tickers"]} == {"skipped"}
    assert [row["ticker"] for row in next_days(api)] == ["FILE"]
    at_first = len(requests)
    for hours in range(1, 6):
        tick(NIGHT + hours * HOUR, api)
    assert len(requests) <= min(at_first + 5 * 2, 45)

    health = api.read("/health")
    assert (health["last_night"], health["outages"][0]["waiting"]) == (None, 8)
    assert health["outages"][0]["since"] == "2024-06-29T00:31:00Z"
    troubles = [one["kind"] for one in api.read("/briefing")["items"] if one["ticker"] != "FILE"]
    assert [kind for kind in troubles if kind in ("outage", "failed", "stale")] == ["outage"]
    figures = gauges(api)
    assert figures['tickcone_provider_out{provider="yahoo"}'] == "1.0"
    assert figures["tickcone_failed_tickers"] == "0.0"
    assert len(api.read("/jobs", state="failed")["jobs"]) == len(jobs(api, "catch_up")) == 1

    del yahoo.reply
    tick(NIGHT + 6 * HOUR, api)
    assert {row["ticker"] for row in next_days(api) if row["live"]} == {*symbols, "FILE"}
    health = api.read("/health")
    assert (health["last_night"], health["outages"]) == ("2024-06-28", [])
    assert gauges(api)['tickcone_provider_out{provider="yahoo"}'] == "0.0"
    assert len(jobs(api, "train")) == trainings + 2


@pytest.mark.parametrize("reply", [TOO_MANY, (503, b"Sorry"), (200, b"<html>")])
def test_a_list_gives_up_however_long_it_is(lite, yahoo, reply):
    requests = go_out(yahoo, reply)
    job = lite.job("/tickers", {"symbols": [f"S{number}" for number in range(500)]})
    assert (job["state"], len(requests) <= 45) == ("failed", True)
    assert "500 tickers wait" in job["error"]


def test_the_rest_of_a_list_is_added_when_the_provider_is_back(lite, yahoo):
    symbols = list("ABCDEFG")
    yahoo.listings.update(dict.fromkeys(symbols, Listing(BARS)))
    tick(NIGHT, lite)
    go_out(yahoo, after=2)
    result = lite.result("/tickers", {"symbols": [*symbols, "TYPO"]})
    assert [one["state"] for one in result["tickers"]] == ["succeeded"] * 2 + ["skipped"] * 6
    assert result["outages"][0]["waiting"] == 6
    lite.settle()
    del yahoo.reply
    tick(NIGHT + HOUR, lite)
    assert [one["ticker"] for one in lite.read("/tickers")["tickers"]] == symbols
    assert ("calendar", "G") in yahoo.date_requests
    assert lite.sql("SELECT * FROM awaited") == lite.read("/health")["outages"] == []


def test_a_symbol_that_is_removed_while_it_waits_is_not_added(api, yahoo):
    yahoo.listings.update(dict.fromkeys("ABCD", Listing(BARS[-20:], instrument="ETF")))
    tick(NIGHT, api)
    go_out(yahoo)
    api.job("/tickers", {"symbols": list("ABCD")})
    assert [api.delete(f"/tickers/{one}").status_code for one in "ABDD"] == [204, 204, 204, 404]
    assert api.read("/health")["outages"][0]["waiting"] == 1
    del yahoo.reply
    tick(NIGHT + HOUR, api)
    assert [one["ticker"] for one in api.read("/tickers")["tickers"]] == ["C"]


def test_a_night_publishes_what_came_before_the_outage(lite, yahoo):
    symbols = track(lite, yahoo, 7)
    requests = go_out(yahoo, after=2)
    (night,) = run_night("2024-06-28", lite)
    assert (night["state"], night["result"]["outages"][0]["waiting"]) == ("succeeded", 5)
    assert [row["ticker"] for row in next_days(lite)] == symbols[:2]
    assert not any("quoteSummary" in path for path in requests)


def test_symbols_that_fail_alone_are_no_outage(lite, yahoo):
    symbols = track(lite, yahoo, 5, instrument="ETF")
    for symbol in (symbols[1], symbols[2], symbols[4]):
        yahoo.faults[symbol] = [(500, b"oops")] * 50
    (night,) = run_night("2024-06-28", lite)
    assert (night["state"], night["result"]["outages"]) == ("succeeded", [])
    errors = [bool(one["last_error"]) for one in lite.read("/tickers")["tickers"]]
    assert errors == [False, True, True, False, True]
    tick(NIGHT + HOUR, lite)
    assert lite.read("/health")["outages"] == []
    yahoo.faults.clear()
    tick(NIGHT + 2 * HOUR, lite)
    assert len(next_days(lite)) == 5


def test_three_bad_symbols_in_a_row_hold_up_the_rest_for_an_hour_only(lite, yahoo):
    symbols = track(lite, yahoo, 5, instrument="ETF")
    for symbol in symbols[:3]:
        yahoo.faults[symbol] = [(500, b"oops")] * 50
    run_night("2024-06-28", lite)
    tick(NIGHT + HOUR, lite)
    assert [row["ticker"] for row in next_days(lite) if row["live"]] == symbols[3:]
    assert lite.read("/health")["outages"] == []


def test_a_night_in_which_every_symbol_is_unknown_has_failed(lite, yahoo):
    track(lite, yahoo, 2)
    go_out(yahoo, (404, NOT_FOUND))
    (night,) = run_night("2024-06-28", lite)
    assert (night["state"], lite.read("/health")["last_night"]) == ("failed", None)
    assert "doesn't know S000" in night["error"]


def test_a_list_with_report_dates_trains_once(lite, yahoo):
    announce(yahoo, "2024-07-25", symbol="S000")
    track(lite, yahoo, 2)
    assert (jobs(lite, "reports")[0]["result"]["changed"], len(jobs(lite, "train"))) == (
        ["S000"],
        1,
    )
