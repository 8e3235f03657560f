from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from app.services import search
from tests.generated import random_walk
from tests.service import problem, until
from tests.standins.yahoo import Listing
from tests.vendor_data import DATA, needs_vendor_data

BARS = random_walk(20)


def server(start, **settings):
    api = start(**{"worker": False} | settings)
    api.now = datetime(2024, 7, 1, tzinfo=UTC)
    return api


def found(api, text):
    return [match["ticker"] for match in api.read("/search", q=text)["matches"]]


def test_a_name_finds_its_symbol_and_the_answer_is_kept_for_minutes(start, yahoo):
    api = server(start)
    yahoo.listings["NESN.SW"] = Listing(BARS, name="Nestlé S.A.")
    yahoo.listings["NO/SYMBOL?"] = Listing(BARS, name="Nestle")
    match = {"ticker": "NESN.SW", "name": "Nestlé S.A.", "exchange": "Swiss", "type": "Equity"}
    assert api.read("/search", q="nestle") == {"matches": [match]}
    yahoo.listings["NSRGY"] = Listing(BARS, name="Nestlé ADR")
    assert (found(api, " Nestle"), yahoo.search.asked) == (["NESN.SW"], ["nestle"])
    api.now += timedelta(minutes=10)
    assert found(api, "nestle") == ["NESN.SW", "NSRGY"]
    assert (found(api, "m&m #é"), yahoo.search.asked[-1]) == ([], "m&m #é")
    for text in (" ", "x" * 101):
        problem(api.get("/search", params={"q": text}), 422)
    api.ctx.settings.offline = True
    assert "TICKCONE_OFFLINE" in problem(api.get("/search?q=other"), 502)


def test_trouble_is_no_empty_answer_and_gives_the_provider_a_rest(start, yahoo):
    api = server(start, yahoo_timeout=0.3)
    error = b'{"finance": {"result": null, "error": {"code": "Bad Request"}}}'
    for fault in [(400, error), (200, b"<html>"), (200, b'{"quotes": [1]}'), (429, b"")]:
        yahoo.search.fault = fault
        api.now += timedelta(seconds=5)
        assert "Yahoo" in problem(api.get("/search?q=a"), 502)
    yahoo.search.fault, yahoo.search.asked = None, []
    api.now += timedelta(seconds=59)
    assert "429" in problem(api.get("/search?q=b"), 502)
    api.now += timedelta(seconds=1)
    assert (found(api, "a"), yahoo.search.asked) == ([], ["a"])
    yahoo.search.flow.clear()
    assert "did not answer" in problem(api.get("/search?q=c"), 502)
    yahoo.search.flow.set()


def test_waiting_searches_hold_up_no_download_and_no_other_read(start, yahoo, monkeypatch):
    monkeypatch.setattr(search, "WAIT_SECONDS", 0.2)
    api = server(start, worker=True)
    yahoo.listings["ACME"] = Listing(BARS)
    yahoo.search.flow.clear()
    with ThreadPoolExecutor(15) as pool:
        asking = [pool.submit(api.get, f"/search?q=name{n}") for n in range(15)]
        until(lambda: sum(one.done() for one in asking) == 14)
        assert api.result("/tickers/ACME/refresh")["inserted"] == 20
        assert len(api.read("/tickers")["tickers"]) == 1
        yahoo.search.flow.set()
    assert sorted(one.result().status_code for one in asking) == [200] + [503] * 14
    assert len(yahoo.search.asked) == 1


@needs_vendor_data
@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("apple", [["AAPL", "Apple Inc.", "NASDAQ", "Equity"]]),
        ("ORSTED.CO", [["ORSTED.CO", "Ørsted A/S", "Copenhagen", "Equity"]]),
        ("empty", []),
    ],
)
def test_recorded_replies(start, yahoo, name, first):
    yahoo.search.fault = 200, (DATA / f"recorded/yahoo_search_{name}.json").read_bytes()
    matches = server(start).read("/search", q=name)["matches"]
    assert [list(match.values()) for match in matches[:1]] == first
