"""Refresh, trend and forecast, from Yahoo's stand-in to the answer."""

import json
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_walk
from tests.standins.yahoo import Listing, crypto
from tests.vendor_data import DATA, MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.models.distribution import BANDS


def assert_slopes_match_polyfit(api, symbol, bars):
    close = pd.Series(bars.close, pd.DatetimeIndex(bars.date))
    expected = dict(list(close.groupby(close.index.to_period("Q").astype(str))))
    quarters = api.read(f"/tickers/{symbol}/trend")["quarters"]
    assert [quarter["quarter"] for quarter in quarters] == list(expected)
    for quarter in (quarter for quarter in quarters if quarter["bars"] > 1):
        part = expected[quarter["quarter"]]
        slope, intercept = np.polyfit((part.index - part.index[0]).days, part, 1)
        assert quarter["slope"] == pytest.approx(slope, rel=1e-9)
        assert quarter["intercept"] == pytest.approx(intercept, rel=1e-9)
        assert quarter["direction"] == ("rising" if slope > 0 else "falling")


def test_a_stock_and_a_coin_are_forecast_on_their_own_calendars(api, yahoo):
    stock = random_walk(700, end="2025-01-03")
    yahoo.listings["ACME"] = Listing(stock)
    yahoo.listings["COIN-USD"] = crypto(random_walk(900, 1, end="2025-01-03", calendar="24/7"))
    assert api.result("/tickers/acme/refresh")["inserted"] == 700
    api.result("/tickers/COIN-USD/refresh")
    assert_slopes_match_polyfit(api, "ACME", stock)

    acme, coin = api.read("/forecast", days=10, model="lstm", wait=110)["forecasts"]
    days = [[date.fromisoformat(point["date"]).day for point in f["points"]] for f in (acme, coin)]
    assert days[0] == [6, 7, 8, 10, 13, 14, 15, 16, 17, 21]  # Shut on the 9th and the 20th.
    assert days[1] == list(range(4, 14))
    assert (acme["model"], acme["as_of"]) == ("lstm", "2025-01-03")
    assert acme["last_close"] == stock.close[-1]
    for point in acme["points"]:
        assert all(0 < low < high for low, high in pairwise(point[band] for band in BANDS))
    assert api.sql("SELECT COUNT(*), MAX(close_price) FROM stocks WHERE ticker = 'ACME'") == [
        (700, stock.close.max())
    ]


@needs_vendor_data
def test_the_five_main_tickers_get_calibrated_forecasts(api, yahoo):
    for symbol in MAIN_TICKERS:
        bars = real_bars(symbol)
        yahoo.listings[symbol] = crypto(bars) if symbol == "BTC-USD" else Listing(bars)
    api.result("/tickers", {"symbols": MAIN_TICKERS})
    for symbol in MAIN_TICKERS:
        assert_slopes_match_polyfit(api, symbol, real_bars(symbol))

    forecasts = api.read("/forecast", days=10, wait=110)["forecasts"]
    assert [forecast["model"] for forecast in forecasts] == ["lstm"] * 5
    for forecast in forecasts:
        assert forecast["evidence"]["mae_vs_last_price"] < 1.05
        assert 0.72 <= forecast["evidence"]["cover80"] <= 0.88
    assert len(api.read("/jobs", kind="train")["jobs"]) == 1


@needs_vendor_data
def test_recorded_replies_are_read_as_yahoo_meant_them(start, yahoo):
    api = start(history_start="1970-01-02")
    refused = []
    for path in sorted((DATA / "yahoo").glob("chart_*.json")):
        (result,) = json.loads(path.read_bytes())["chart"]["result"] or [None]
        symbol = result["meta"]["symbol"] if result else "GONE"
        yahoo.listings[symbol] = path.read_bytes()
        job = api.job(f"/tickers/{symbol}/refresh")
        if job["state"] == "failed":
            refused.append(path.stem.split("_")[1])
            continue
        stamps = pd.to_datetime(result["timestamp"], unit="s", utc=True)
        days = stamps.tz_convert(result["meta"]["exchangeTimezoneName"]).strftime("%Y-%m-%d")
        closes = zip(days, result["indicators"]["quote"][0]["close"], strict=True)
        stored = api.read(f"/tickers/{symbol}/prices")
        assert {bar["date"]: bar["close"] for bar in stored["prices"]} == {
            day: close for day, close in closes if close is not None
        }
        assert stored["currency"] == result["meta"]["currency"]
        events = sum(map(len, result.get("events", {}).values()))
        assert len(api.read(f"/tickers/{symbol}/actions")["actions"]) == events
        api.delete(f"/tickers/{symbol}")
    # A dead symbol, monthly bars, and two errors.
    assert refused == ["ADH", "VFINX", "error", "error"]
