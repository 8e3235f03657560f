"""Yahoo failing in each of its ways."""

import pytest
from curl_cffi.requests.exceptions import RequestException

from app.providers.yahoo.session import YahooSession
from tests.generated import random_walk
from tests.service import problem
from tests.standins.yahoo import NOT_FOUND, Listing

TOO_MANY = (429, b"Too Many Requests")


def test_a_rate_limit_pauses_a_list_and_delists_nobody(api, yahoo):
    symbols = ["A", "B", "C", "D", "E"]
    yahoo.listings = {symbol: Listing(random_walk(30)) for symbol in symbols}
    yahoo.faults["C"] = [TOO_MANY] * 6
    outcomes = api.result("/tickers", {"symbols": symbols})["tickers"]
    assert [outcome["inserted"] for outcome in outcomes] == [30] * 5
    assert yahoo.faults["C"] == []
    assert [ticker["last_error"] for ticker in api.read("/tickers")["tickers"]] == [None] * 5


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, b"<html>Will be right back</html>"), "not price data"),
        ((200, b'{"chart": {"result": [{"meta": {"curr'), "not price data"),
        ((500, b"oops"), "HTTP 500"),
        ((401, b'{"finance": {"error": "Invalid Crumb"}}'), "HTTP 401"),
        ((404, NOT_FOUND), "delisted"),
        (TOO_MANY, "429"),
    ],
)
def test_a_failure_shows_on_the_ticker_and_writes_nothing(lite, yahoo, reply, cause):
    bars = random_walk(30)
    yahoo.listings["ACME"] = Listing(bars[:-1])
    lite.result("/tickers/ACME/refresh")
    yahoo.listings["ACME"] = Listing(bars)
    yahoo.faults["ACME"] = [reply] * 50
    assert cause in lite.job("/tickers/ACME/refresh")["error"]
    ticker = lite.read("/tickers/ACME")
    assert cause in ticker["last_error"]
    assert ticker["bars"] == 29


def test_a_failure_is_not_remembered_by_yfinance(lite, yahoo):
    assert "mistyped" in lite.job("/tickers/LATECOMER/refresh")["error"]
    assert lite.read("/tickers")["tickers"] == []
    yahoo.listings["LATECOMER"] = Listing(random_walk(30))
    assert lite.result("/tickers/LATECOMER/refresh")["inserted"] == 30


def test_a_silent_yahoo_times_out(start, yahoo):
    yahoo.listings["ACME"] = Listing(random_walk(30))
    yahoo.delay = 2
    assert "did not answer" in start(yahoo_timeout=0.3).job("/tickers/ACME/refresh")["error"]


def test_a_list_reports_each_symbol_and_keeps_only_real_ones(lite, yahoo):
    yahoo.listings = {symbol: Listing(random_walk(30)) for symbol in ("AAPL", "M&M.NS", "^GSPC")}
    text = (
        "# mine\nSymbol,Name\nNASDAQ:AAPL,Apple\nOOPS,Typo\nm&m.ns,Cars\n^GSPC,Index\naapl,Again\n"
    )
    job = lite.post("/tickers?wait=60", files={"file": ("list.txt", text)}).json()
    assert [(one["ticker"], one["state"]) for one in job["result"]["tickers"]] == [
        ("AAPL", "succeeded"),
        ("OOPS", "failed"),
        ("M&M.NS", "succeeded"),
        ("^GSPC", "succeeded"),
    ]
    assert [one["ticker"] for one in lite.read("/tickers")["tickers"]] == [
        "AAPL",
        "M&M.NS",
        "^GSPC",
    ]


def test_offline_fails_without_asking(start, yahoo):
    yahoo.listings["ACME"] = Listing(random_walk(30))
    assert "TICKCONE_OFFLINE" in start(offline=True).job("/tickers/ACME/refresh")["error"]
    assert yahoo.downloads == []


def test_symbols_that_would_change_the_request_never_reach_yahoo(lite, yahoo):
    for symbol in ("A%3Fb=1", "A%20B", "%C3%9F", "A" * 25, "SIM-A"):
        problem(lite.post(f"/tickers/{symbol}/refresh"), 422)
    assert "ISIN" in lite.job("/tickers/US0378331005/refresh")["error"]
    assert yahoo.downloads == []


def test_a_mirror_session_refuses_other_hosts(yahoo):
    session = YahooSession(yahoo.url)
    assert session.get("https://query1.finance.yahoo.com/v1/test/getcrumb").url.startswith(
        yahoo.url
    )
    with pytest.raises(RequestException, match="not part of the mirror"):
        session.get(yahoo.url)
