from datetime import UTC, date, datetime

import numpy as np
import pytest

from app.services.news.arrivals import prune_arrivals
from tests.generated import as_csv, bars_of, scaled, trading_days
from tests.service import ok, problem
from tests.standins.yahoo import Listing

WIGGLE = 100 * (1 + 0.005 * (-1) ** np.arange(100)) + 0.1 * np.arange(100)


@pytest.fixture
def idle(start):
    api = start(worker=False)
    api.now = datetime(2024, 6, 29, 12, tzinfo=UTC)
    return api


def falling(at, factor=0.9, **when):
    """100 quiet bars, and a lasting fall at the one given."""
    return bars_of(WIGGLE * np.where(np.arange(100) >= 100 + at, factor, 1), **when)


def news(api, **query):
    items = api.read("/briefing", **query)["items"]
    return [(one["ticker"], one["kind"], one["date"][5:]) for one in items]


def test_news_is_ranked_and_a_quiet_ticker_has_none(idle):
    idle.upload("QUIET", bars_of([*WIGGLE[:-1], WIGGLE[-2]]))
    idle.upload("DROP", bars_of([*WIGGLE[:-1], WIGGLE[-2] * 0.9]))
    idle.upload("FLIP", bars_of([*np.linspace(100, 100.01, 29), 99.9]))
    idle.upload("OLD", falling(-1, end="2024-06-03"))
    dates = "ticker,date\nFLIP,2024-07-06\nDROP,2024-07-02\nQUIET,2024-07-08"
    ok(idle.post("/reports", content=dates))
    items = idle.read("/briefing")["items"]
    assert [(item["ticker"], item["kind"]) for item in items] == [
        ("DROP", "report"),
        ("FLIP", "report"),
        ("DROP", "outside_band"),
        ("DROP", "volatility"),
        ("FLIP", "trend_flip"),
        ("OLD", "stale"),
    ]
    assert items[0]["text"] == "DROP reports on Tuesday, 2024-07-02."
    assert "fell 10.0% on 2024-06-28, 11.2 times its usual move" in items[2]["text"]
    assert "from rising to falling" in items[4]["text"]
    assert len(news(idle, since="2024-06-27")) == len(news(idle, minor=False)) == 4
    quiet = idle.read("/briefing", tickers="QUIET", since="2024-06-01")
    assert (quiet["summary"], quiet["items"]) == ("Nothing unusual happened since 2024-06-01.", [])
    assert "1,100 days" in problem(idle.get("/briefing?since=2020-01-01"), 422)
    problem(idle.get("/briefing?since=2024-01-01&cursor=1"), 422)


def test_a_skipped_night_and_a_weekend_lose_nothing(idle):
    stock, coin = falling(-3), falling(-3, end="2024-06-24", calendar="24/7")
    idle.upload("COIN-USD", coin)
    assert news(idle, minor=False)[0] == ("COIN-USD", "outside_band", "06-22")
    idle.delete("/tickers/COIN-USD")
    idle.upload("KO", stock[:-4])
    idle.upload("KO", stock)
    fall = [("KO", "outside_band", "06-26")]
    assert news(idle, minor=False) == news(idle, since="2024-06-25") == fall
    assert news(idle, since="2024-06-26") == []


def test_a_cursor_tells_of_each_thing_once_however_late_it_comes(start, database_url):
    def look():
        answer = api.read("/briefing", cursor=cursors[-1])
        cursors.append(answer["cursor"])
        return [(one["ticker"], one["kind"]) for one in answer["items"] if one["kind"] != "stale"]

    api, cursors = start(database_url, worker=False), [0]
    api.upload("EARLY", falling(-1))
    api.upload("LATE", falling(-2)[:-2])
    assert (look(), look()) == ([("EARLY", "outside_band")], [])
    api.upload("LATE", falling(-2))
    assert (look(), look()) == ([("LATE", "outside_band")], [])
    splits = np.where(np.arange(100) == 95, 2, 0)
    file = as_csv(falling(-2), **{"Stock Splits": splits})
    ok(api.post("/tickers/LATE/prices", content=file))
    assert (look(), look()) == ([("LATE", "split")], [])
    cursors.append(10**9)
    assert ("EARLY", "outside_band") in look()
    api.upload("NEXT", falling(-1, end="2024-12-20"))
    api.call(prune_arrivals)
    assert api.sql("SELECT ticker, kind FROM arrivals ORDER BY id") == [
        ("LATE", "split"),
        ("NEXT", "bars"),
    ]


def test_a_move_that_was_held_back_is_reported_once_confirmed(idle):
    crash = falling(-2, 0.4)
    idle.upload("KO", crash[:-2])
    assert idle.upload("KO", crash[:-1])["skipped"]
    assert news(idle, since="2024-06-26") == [("KO", "stale", "06-26")]
    idle.upload("KO", crash)
    assert news(idle, since="2024-06-27") == [("KO", "outside_band", "06-27")]
    assert news(idle, since="2024-06-28") == []


def test_days_that_a_failed_refresh_kept_back_are_reported_when_they_come(lite, yahoo):
    lite.now = datetime(2024, 6, 29, 12, tzinfo=UTC)
    bars = falling(-2)
    yahoo.listings["KO"] = Listing(bars[:-2])
    lite.result("/tickers/KO/refresh")
    del yahoo.listings["KO"]
    lite.job("/tickers/KO/refresh")
    assert news(lite, since="2024-06-26")[0][1] == "failed"
    yahoo.listings["KO"] = Listing(scaled(bars, 0.5), splits={"2024-06-28": 2})
    lite.result("/tickers/KO/refresh")
    assert news(lite, since="2024-06-27") == [
        ("KO", "split", "06-28"),
        ("KO", "outside_band", "06-27"),
    ]


def test_a_portfolios_line_has_its_change_its_dividends_and_its_risk(idle):
    paid = np.where(trading_days(100) == np.datetime64(date(2024, 6, 27)), 11, 0)
    ok(idle.post("/tickers/KO/prices", content=as_csv(falling(-2), Dividends=paid)))
    body = {"currency": "USD", "holdings": [{"ticker": "KO", "quantity": 100}]}
    ok(idle.put("/portfolios/main", json=body))
    line, fall = idle.read("/briefing", since="2024-06-25")["items"]
    then, now = 100 * falling(-2).close[[-4, -1]]
    risk = idle.read("/portfolios/main/risk", wait=0)["var95"]
    assert (line["ticker"], line["portfolio"], fall["kind"]) == (None, "main", "dividend")
    assert (
        f"worth {now:,.0f} USD, down {then - now:,.0f} USD ({1 - now / then:.1%})" in line["text"]
    )
    assert "since 2024-06-25. Dividends of 1,100 USD come on top." in line["text"]
    assert f"more than {risk:,.{0 if risk >= 1000 else 2}f} USD" in line["text"]


def test_a_split_that_only_shows_in_the_prices_is_told_once(idle):
    idle.upload("KO", bars_of(WIGGLE)[:-1])
    idle.upload("KO", scaled(bars_of(WIGGLE), 0.25), replace=True)
    (item,) = idle.read("/briefing", since="2024-06-27")["items"]
    assert item["kind"] == "split"
    assert item["text"].startswith("KO's prices up to 2024-06-27 were divided by 4, as at a split")
    assert news(idle, since="2024-06-28") == []
