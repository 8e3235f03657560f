"""Lasting breaks, conflicts, and removing bars."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from app.services.nightly import queue_due_night
from tests.generated import as_csv, random_walk, scaled
from tests.service import ok, problem
from tests.standins.yahoo import Listing

BARS = random_walk(120)
FUND = scaled(random_walk(60, end="2024-04-15"), 0.2)
COMPANY = scaled(random_walk(15, seed=1), 1.6)


def refresh(api, yahoo, symbol, bars, *, query="", **listing):
    yahoo.listings[symbol] = Listing(bars, **listing)
    return ok(api.post(f"/tickers/{symbol}/refresh?wait=110&{query}"))


def remove(api, symbol, bars):
    period = {"start": str(bars.date[0]), "end": str(bars.date[-1])}
    return api.delete(f"/tickers/{symbol}/prices", params=period)


def refusal(api, symbol, bars, **params):
    return problem(api.post(f"/tickers/{symbol}/prices", content=as_csv(bars), params=params), 409)


def test_a_reused_symbol_is_refused_and_can_start_afresh(lite, yahoo):
    longer = scaled(random_walk(200, seed=1), 1.6)
    for symbol, now in {
        "ALONE": COMPANY,
        "JOINED": FUND.merged_with(COMPANY),
        "OVER": longer,
    }.items():
        refresh(lite, yahoo, symbol, FUND, name="A fund")
        refresh(lite, yahoo, symbol, FUND, name="A company")  # The name may change first.
        for query in ["", "replace=true"][: 1 if symbol == "OVER" else 2]:
            error = refresh(lite, yahoo, symbol, now, query=query)["error"]
            assert f"To start afresh, remove {symbol} and add it again" in error
        assert lite.closes(symbol) == FUND.close.tolist()
        assert "was A fund and is now A company" in lite.read(f"/tickers/{symbol}")["last_error"]

        lite.delete(f"/tickers/{symbol}")
        notes = refresh(lite, yahoo, symbol, now)["result"]["notes"]
        if symbol == "JOINED":
            assert "remove its prices up to 2024-04-15" in error
            assert "two securities" in notes[0]
            ok(remove(lite, symbol, FUND))
            assert refresh(lite, yahoo, symbol, now)["state"] == "succeeded"
        assert lite.closes(symbol) == (longer if symbol == "OVER" else COMPANY).close.tolist()

    refresh(lite, yahoo, "RENAMED", BARS[:-30], name="Before")
    assert refresh(lite, yahoo, "RENAMED", BARS, name="After")["result"]["inserted"] == 30
    assert lite.read("/tickers/RENAMED")["name"] == "After"


def test_an_undeclared_split_waits_and_then_moves_the_history(lite, yahoo):
    raw = BARS.merged_with(scaled(BARS[100:], 35))
    paid = {"dividends": {BARS.date[5]: 0.5}}
    refresh(lite, yahoo, "ACME", raw[:100], **paid)
    assert len(refresh(lite, yahoo, "ACME", raw[:102], **paid)["result"]["held"]) == 2
    assert "1:35 split" in lite.read("/tickers/ACME")["last_error"]
    notes = refresh(lite, yahoo, "ACME", raw[:106], **paid)["result"]["notes"]
    assert "History was rewritten: 100 closes" in notes[0]
    for end in (107, 120, 120):
        assert refresh(lite, yahoo, "ACME", raw[:end], **paid)["result"]["updated"] == 0
    assert lite.closes("ACME") == pytest.approx(35 * BARS.close)
    assert lite.sql("SELECT value FROM actions") == [(pytest.approx(17.5),)]

    lite.upload("FILE", raw[:100])
    assert "1:35 split" in refusal(lite, "FILE", raw[100:])
    for _ in range(2):
        lite.upload("FILE", raw[90:])
        assert lite.closes("FILE") == pytest.approx(35 * BARS.close)


def test_kuwait_keeps_its_fils_and_its_week(lite, yahoo):
    bars = scaled(random_walk(120, calendar="SUN-THU"), 8)
    flipped = replace(bars.merged_with(scaled(bars[-30:], 0.001)), volume=bars.volume)
    for symbol, zone, ends in (("A.KW", "Asia/Riyadh", [120]), ("B", "Asia/Muscat", [90, 91, 120])):
        for end in ends:
            refresh(lite, yahoo, symbol, flipped[:end], currency="KWF", zone=zone)
        assert lite.closes(symbol) == pytest.approx(bars.close)
        points = lite.read(f"/tickers/{symbol}/forecast", model="ewma", days=5)["points"]
        assert (points[0]["date"], points[-1]["date"]) == ("2024-06-30", "2024-07-04")


def test_another_companys_file_is_not_mixed_in(start):
    api = start(worker=False)
    api.upload("ACME", BARS)
    other = scaled(random_walk(120, seed=7), 3)
    assert "are not ACME's" in refusal(api, "ACME", other[-20:], replace=True)
    assert api.closes("ACME") == BARS.close.tolist()
    api.upload("FUND", FUND)
    assert "another security's" in refusal(api, "FUND", COMPANY)
    assert api.upload("FUND", COMPANY, replace=True)["inserted"] == 15


@pytest.mark.parametrize("count", [4, 8])  # The larger file is staged.
def test_a_conflict_names_every_ticker_and_those_can_be_skipped(start, count):
    api = start(worker=False)

    def file(closes):
        rows = [f"2024-01-02,T{n},{close}\n" for n, close in enumerate(closes)]
        return "Date,Ticker,Close\n" + "".join(rows)

    ok(api.post("/prices", content=file([10, 10, 10])))
    changed = file([11, 10, *[12] * (count - 2)])
    detail = problem(api.post("/prices", content=changed), 409)
    assert f"2 of the file's {count} tickers: T0, T2." in detail
    assert len(api.sql("SELECT * FROM stocks")) == 3
    report = ok(api.post("/prices?skip_conflicts=true", content=changed))
    assert [one["ticker"] for one in report["conflicts"]] == ["T0", "T2"]
    assert len(report["tickers"]) == count - 2
    closes = api.sql("SELECT close_price FROM stocks ORDER BY ticker")
    assert closes == [(10,)] * 3 + [(12,)] * (count - 3)


def test_a_gap_is_named_on_import_and_in_the_briefing(start):
    api = start(worker=False)
    api.upload("ACME", BARS[:89])
    assert "gap of 30 trading days" in api.upload("ACME", scaled(BARS[-1:], 1.7))["notes"][0]
    assert api.upload("ACME", BARS[:89])["notes"] == []
    halted = BARS.merged_with(scaled(BARS[-1:], 1.3))
    for column in (halted.open, halted.high, halted.low, halted.close):
        column[99:119] = BARS.close[98]
    halted.volume[99:119] = 0
    api.upload("HALT", halted)
    news = [one for one in api.read("/briefing")["items"] if one["kind"] in ("gap", "outside_band")]
    assert [(one["ticker"], one["kind"]) for one in news] == [("ACME", "gap"), ("HALT", "gap")]
    assert "gap of 30 trading days" in news[0]["text"]
    assert api.read("/tickers/ACME")["change"] is None


def test_a_stray_row_can_be_removed_but_not_every_row(start, database_url):
    api = start(database_url, worker=False)
    stray = replace(BARS[:1], date=np.array(["1980-03-03"], "datetime64[D]"))
    assert "1980-03-03" in api.upload("ACME", stray.merged_with(BARS))["notes"][0]
    assert [ok(remove(api, "ACME", stray))["removed"] for _ in range(2)] == [1, 0]
    assert ok(remove(api, "ACME", BARS[-1:]))["bars"] == 119
    ticker = api.read("/tickers/ACME")
    assert (ticker["first_date"], ticker["last_close"]) == (str(BARS.date[0]), BARS.close[-2])
    assert api.sql("SELECT COUNT(*) FROM stocks") == [(119,)]
    assert api.closes("ACME") == BARS.close[:-1].tolist()
    assert "Remove the ticker" in problem(remove(api, "ACME", BARS), 409)
    assert "end" in problem(api.delete("/tickers/ACME/prices?start=2024-01-01"), 422)
    problem(remove(api, "NONE", BARS), 404)
    assert api.upload("ACME", BARS)["inserted"] == 1


def test_a_removed_bar_loses_its_grade_and_stays_out_until_it_is_corrected(lite, yahoo):
    wrong = BARS.merged_with(scaled(BARS[-1:], 1.3))
    lite.now = datetime.fromisoformat("2024-06-27T20:31-04:00")
    refresh(lite, yahoo, "ACME", wrong[:-1])
    lite.call(queue_due_night)
    lite.settle()
    lite.now = datetime.fromisoformat("2024-06-28T18:00-04:00")
    refresh(lite, yahoo, "ACME", wrong)
    assert len(lite.sql("SELECT * FROM grades")) == 1
    ok(remove(lite, "ACME", wrong[-1:]))
    assert lite.sql("SELECT * FROM grades") == []

    assert "stay out" in refresh(lite, yahoo, "ACME", wrong)["result"]["notes"][0]
    split = {"splits": {BARS.date[-3]: 4}}
    assert refresh(lite, yahoo, "ACME", scaled(wrong, 0.25), **split)["result"]["inserted"] == 0
    assert refresh(lite, yahoo, "ACME", scaled(BARS, 0.25), **split)["result"]["inserted"] == 1
    move = np.log(BARS.close[-1] / BARS.close[-2])
    assert lite.sql("SELECT log_return FROM grades") == [(pytest.approx(move),)]

    ok(remove(lite, "ACME", BARS[50:52]))
    refresh(lite, yahoo, "ACME", scaled(BARS, 0.25), query="replace=true", **split)
    assert lite.closes("ACME") == pytest.approx(BARS.close / 4)
