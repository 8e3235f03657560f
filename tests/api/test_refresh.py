"""What a refresh does to stored prices, through the real yfinance."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from tests.generated import bars_of, random_walk, scaled
from tests.service import problem, until
from tests.standins.yahoo import Listing

REFRESH = "/tickers/ACME/refresh"


def refreshed(api, yahoo, bars, **listing):
    yahoo.listings["ACME"] = Listing(bars, **listing)
    return api.result(REFRESH)


def split_history():
    """800 on the last day before a 10:1 split, and 81 on the first day after."""
    walk = random_walk(80)
    closes = [*(walk.close[:-1] / walk.close[-2] * 80), 81]
    after = bars_of(closes)
    return scaled(after[:-1], 10), after, {after.date[-1]: 10}


def test_a_later_refresh_asks_only_for_a_short_overlap(api, yahoo):
    bars = random_walk(300)
    refreshed(api, yahoo, bars[:-2])
    outcome = refreshed(api, yahoo, bars)
    assert (outcome["inserted"], outcome["updated"], outcome["reloaded"]) == (2, 0, False)
    assert [str(since) for _, since in yahoo.downloads] == ["1990-01-01", str(bars.date[-12])]
    assert api.closes("ACME") == bars.close.tolist()


def test_a_split_reloads_the_history(api, yahoo):
    before, after, splits = split_history()
    refreshed(api, yahoo, before, dividends={before.date[5]: 2.0})
    assert api.closes("ACME")[-1] == pytest.approx(800)
    assert refreshed(api, yahoo, after, splits=splits, dividends={before.date[5]: 0.2})["reloaded"]
    assert api.read("/tickers/ACME")["change"] == pytest.approx(0.0125)
    assert api.closes("ACME") == after.close.tolist()
    assert api.sql("SELECT kind, value FROM actions ORDER BY date") == [
        ("dividend", 0.2),
        ("split", 10),
    ]
    assert api.sql("SELECT MAX(close_price) FROM stocks") == [(after.close.max(),)]


def test_bars_that_a_reload_lacks_are_kept_on_the_new_scale(lite, yahoo):
    before, after, splits = split_history()
    refreshed(lite, yahoo, before, dividends={before.date[5]: 2.0})
    refreshed(lite, yahoo, after[40:], splits=splits)
    assert lite.closes("ACME") == pytest.approx(after.close)
    assert lite.read("/tickers/ACME/prices")["prices"][0]["volume"] == after.volume[0]
    assert lite.read("/tickers/ACME/actions")["actions"][0]["value"] == pytest.approx(0.2)


def test_a_new_split_that_yahoo_has_not_applied_yet_leaves_no_crash(lite, yahoo):
    before, after, splits = split_history()
    refreshed(lite, yahoo, before)
    unadjusted = before.merged_with(after[-1:])
    refreshed(lite, yahoo, unadjusted, splits=splits, dividends={before.date[5]: 2.0})
    assert lite.closes("ACME") == pytest.approx(after.close)
    assert lite.read("/tickers/ACME/actions")["actions"][0]["value"] == pytest.approx(0.2)


@pytest.mark.parametrize("still_declared", [True, False])
def test_a_reload_that_lacks_a_known_split_is_refused(lite, yahoo, still_declared):
    before, after, splits = split_history()
    refreshed(lite, yahoo, after, splits=splits)
    unadjusted = before.merged_with(after[-1:])
    yahoo.listings["ACME"] = Listing(unadjusted, splits=splits if still_declared else {})
    assert lite.job(REFRESH)["state"] == "failed"
    assert lite.closes("ACME") == after.close.tolist()
    assert "10:1 split" in lite.read("/tickers/ACME")["last_error"]
    refreshed(lite, yahoo, after, splits=splits)
    assert lite.read("/tickers/ACME")["last_error"] is None


def test_a_reload_with_a_jump_that_the_stored_history_lacks_is_refused(lite, yahoo):
    bars = random_walk(80)
    refreshed(lite, yahoo, bars)
    yahoo.listings["ACME"] = Listing(bars.merged_with(scaled(bars[30:], 0.5)))
    assert "replace=true" in lite.job(REFRESH)["error"]
    assert lite.closes("ACME") == bars.close.tolist()


def test_a_split_reported_on_two_dates_is_one_split(api, yahoo):
    bars = random_walk(60, end="2022-06-10")
    refreshed(api, yahoo, bars, splits={"2022-06-06": 20})
    refreshed(api, yahoo, bars, splits={"2022-06-05": 20})
    assert [action["value"] for action in api.read("/tickers/ACME/actions")["actions"]] == [20]
    assert api.closes("ACME") == bars.close.tolist()


def test_only_the_final_price_is_ever_stored_as_the_close(lite, yahoo):
    opens, closes = (int(datetime(2024, 6, 28, h, tzinfo=UTC).timestamp()) for h in (14, 20))
    for hour, minute, price, quoted, stored in [
        (15, 0, 101, opens + 3600, [100, 100]),
        (20, 5, 102, closes - 600, [100, 100]),  # Shut, but the quote runs 15 minutes late.
        (20, 16, 103, closes + 1, [100, 100, 103]),
    ]:
        lite.now = datetime(2024, 6, 28, hour, minute, tzinfo=UTC)
        refreshed(lite, yahoo, bars_of([100, 100, price]), session=(opens, closes, quoted))
        assert lite.closes("ACME") == stored


def test_a_last_bar_without_prices_is_filled_by_the_next_refresh(lite, yahoo):
    refreshed(lite, yahoo, bars_of([10, 11, np.nan]))
    assert lite.closes("ACME") == [10, 11]
    refreshed(lite, yahoo, bars_of([10, 11, 12]))
    assert lite.closes("ACME") == [10, 11, 12]


def test_a_day_that_arrives_late_is_stored(api, yahoo):
    bars = bars_of([10, 11, 12], ["2023-08-29", "2023-08-30", "2023-08-31"])
    refreshed(api, yahoo, bars[np.array([0, 2])])
    refreshed(api, yahoo, bars)
    assert api.closes("ACME") == [10, 11, 12]


def test_a_corrected_close_is_taken_without_moving_other_bars(lite, yahoo):
    bars = random_walk(60)
    refreshed(lite, yahoo, bars)
    bars.close[-2] *= 1.004
    assert refreshed(lite, yahoo, bars)["updated"] == 1
    assert lite.closes("ACME") == bars.close.tolist()


def test_pence_stay_pence(api, yahoo):
    yahoo.listings["ULVR.L"] = Listing(bars_of([4040, 4050]), currency="GBp", zone="Europe/London")
    api.result("/tickers/ULVR.L/refresh")
    ticker = api.read("/tickers/ULVR.L")
    assert (ticker["currency"], ticker["last_close"], ticker["calendar"]) == ("GBp", 4050, "XLON")
    assert api.sql("SELECT ticker FROM tickers WHERE currency = 'GBP'") == []


@pytest.mark.parametrize("in_two_nights", [False, True])
def test_a_flip_to_another_unit_leaves_no_crash(lite, yahoo, in_two_nights):
    bars = bars_of([243, 244, 2.45])
    if in_two_nights:
        refreshed(lite, yahoo, bars[:2])
    outcome = refreshed(lite, yahoo, bars)
    assert np.abs(np.diff(np.log(lite.closes("ACME")))).max() < 0.01
    assert outcome["held"] or outcome["notes"]


def test_a_spike_is_held_back_and_reported(lite, yahoo):
    bars = bars_of([35, 35.5, 35, 140, 35])
    refreshed(lite, yahoo, bars[:-1])
    assert "held back" in lite.read("/tickers/ACME")["last_error"]
    assert [held["date"] for held in refreshed(lite, yahoo, bars)["held"]] == [str(bars.date[3])]
    assert lite.closes("ACME") == [35, 35.5, 35, 35]


def test_a_jump_that_stays_is_stored(lite, yahoo):
    bars = bars_of([35, 35.5, 35, 140, 141, 139])
    refreshed(lite, yahoo, bars[:4])
    refreshed(lite, yahoo, bars)
    assert lite.closes("ACME") == bars.close.tolist()


def test_a_sydney_bar_is_dated_by_its_own_day(lite, yahoo):
    listing = Listing(bars_of([45], ["2024-01-10"]), zone="Australia/Sydney", opens_at="10:00:00")
    assert time.gmtime(listing.stamps(listing.bars.date)[0])[1:4] == (1, 9, 23)
    yahoo.listings["BHP.AX"] = listing
    lite.result("/tickers/BHP.AX/refresh")
    assert lite.read("/tickers/BHP.AX")["last_date"] == "2024-01-10"


def test_a_huge_volume_is_stored_exactly(api, yahoo):
    refreshed(api, yahoo, replace(bars_of([1.5]), volume=np.array([90_000_000_001.0])))
    assert api.sql("SELECT volume FROM stocks") == [(90_000_000_001,)]
    assert api.read("/tickers/ACME/prices")["prices"][0]["volume"] == 90_000_000_001


def test_odd_opens_and_highs_beside_sound_closes_still_forecast(lite, yahoo):
    bars = random_walk(700)
    bars.open[::7] = 0
    bars.high[3::5] = bars.close[3::5] / 2
    assert refreshed(lite, yahoo, bars)["inserted"] == 700
    forecast = lite.read("/tickers/ACME/forecast", model="lstm")
    assert 0.7 < forecast["points"][-1]["lo95"] / forecast["last_close"] < 1


def test_a_negative_close_gives_answers_or_reasons(lite, yahoo):
    bars = random_walk(300)
    bars.close[-20] = -37.63
    assert refreshed(lite, yahoo, bars)["inserted"] == 300
    assert "at or below zero" in problem(lite.get("/tickers/ACME/forecast"), 422)
    assert "at or below zero" in lite.read("/forecast")["skipped"][0]["reason"]
    for call in ("trend", "regression", "pca", "factors", "prices?total_return=true"):
        assert lite.read(f"/tickers/ACME/{call}")["ticker"] == "ACME"
    assert lite.read("/briefing")["as_of"] == "2024-06-28"


def test_a_shorter_history_deletes_nothing(api, yahoo):
    bars = random_walk(100)
    refreshed(api, yahoo, bars)
    yahoo.listings["ACME"] = Listing(bars[50:-1])
    api.result(REFRESH)
    api.result(REFRESH, replace=True)
    assert api.closes("ACME") == bars.close.tolist()


def test_a_closed_exchange_leaves_no_gap(lite, yahoo):
    refreshed(lite, yahoo, random_walk(20, end="2025-01-08"))
    lite.now = datetime(2025, 1, 11, 12, tzinfo=UTC)
    assert not lite.read("/tickers/ACME")["stale"]
    lite.now = datetime(2025, 1, 12, 12, tzinfo=UTC)
    assert lite.read("/tickers/ACME")["stale"]


def test_a_refresh_that_contradicts_a_file_needs_replace(api, yahoo):
    bars = random_walk(100)
    api.upload("ACME", scaled(bars, 2))
    yahoo.listings["ACME"] = Listing(bars)
    assert api.result("/tickers", {"symbols": ["ACME"]})["tickers"][0]["state"] == "skipped"
    assert yahoo.downloads == []
    assert "replace=true" in api.job(REFRESH)["error"]
    assert api.closes("ACME") == pytest.approx(2 * bars.close)
    assert api.read("/tickers/ACME")["source"] == "file"
    api.result(REFRESH, replace=True)
    assert api.closes("ACME") == bars.close.tolist()
    assert api.read("/tickers/ACME")["source"] == "yahoo"


def test_total_return_reinvests_dividends(lite, yahoo):
    bars = bars_of([100, 100, 98, 98], ["2024-03-28", "2024-04-01", "2024-04-02", "2024-04-03"])
    refreshed(lite, yahoo, bars, dividends={"2024-04-02": 2.0})
    prices = lite.read("/tickers/ACME/prices", total_return=True)["prices"]
    assert [bar["close"] for bar in prices] == pytest.approx([98] * 4)
    quarter = lite.read("/tickers/ACME/trend")["quarters"][1]
    assert (quarter["change"], quarter["total_return"]) == pytest.approx((-0.02, 0))


def test_a_split_announced_before_its_prices_arrive_leaves_no_crash(lite, yahoo):
    before, after, splits = split_history()
    opens = int(Listing(after).stamps(after.date)[-1])
    unadjusted = before.merged_with(after[-1:])
    refreshed(lite, yahoo, before)
    lite.now = datetime.fromtimestamp(opens + 60, UTC)
    refreshed(lite, yahoo, unadjusted, splits=splits, session=(opens, opens + 23400, opens))
    lite.now = None
    refreshed(lite, yahoo, unadjusted, splits=splits)
    assert lite.closes("ACME") == pytest.approx(after.close)


def test_a_split_is_applied_when_yahoo_shares_no_date_with_the_stored_bars(lite, yahoo):
    before, after, splits = split_history()
    refreshed(lite, yahoo, before)
    refreshed(lite, yahoo, after[-1:], splits=splits)
    assert lite.closes("ACME") == pytest.approx(after.close)


def test_a_lasting_flip_of_unit_never_moves_the_stored_one(lite, yahoo):
    bars = scaled(random_walk(70), 40)
    flipped = replace(bars.merged_with(scaled(bars[36:], 0.01)), volume=bars.volume)
    for count in (36, 50, 70):
        refreshed(lite, yahoo, flipped[:count], currency="GBp")
    assert lite.closes("ACME") == pytest.approx(bars.close)
    yahoo.listings["ACME"] = Listing(scaled(bars, 0.01), currency="GBp")
    assert "hundredfold" in lite.job(REFRESH)["error"]
    refreshed(lite, yahoo, scaled(bars, 0.01), currency="GBP")
    assert lite.closes("ACME") == pytest.approx(bars.close / 100)


def test_a_revised_dividend_counts_once_and_replace_drops_a_withdrawn_one(lite, yahoo):
    bars = random_walk(30)
    refreshed(lite, yahoo, bars, dividends={"2024-06-25": 2.0})
    refreshed(lite, yahoo, bars, dividends={"2024-06-26": 2.05})
    assert lite.sql("SELECT value FROM actions") == [(2.05,)]
    yahoo.listings["ACME"] = Listing(bars)
    lite.result(REFRESH, replace=True)
    assert lite.sql("SELECT value FROM actions") == []


def test_a_running_list_respects_a_removal_and_an_upload(lite, yahoo):
    yahoo.listings = dict.fromkeys(["SLOW", "GONE", "MINE"], Listing(random_walk(30)))
    lite.result("/tickers/GONE/refresh")
    yahoo.delay = 3
    job = lite.post("/tickers", json={"symbols": list(yahoo.listings)}).headers["location"]
    until(lambda: yahoo.downloads[-1][0] == "SLOW")
    lite.delete("/tickers/GONE")
    lite.upload("MINE", random_walk(30))
    lite.read(job, wait=60)
    assert lite.sql("SELECT ticker, source FROM tickers ORDER BY 1") == [
        ("MINE", "file"),
        ("SLOW", "yahoo"),
    ]
