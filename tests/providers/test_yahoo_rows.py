"""Rows and starts that yfinance gets wrong."""

from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import orjson
import pytest

from app.providers.yahoo.chart import fetch_chart
from app.providers.yahoo.setup import prepared_session
from tests.generated import bars_of
from tests.standins.yahoo import Listing, crypto

SUNDAY = datetime(2024, 6, 30, 12, tzinfo=UTC)
DAYS = ["2024-06-26", "2024-06-27", "2024-06-28"]


def fetched(yahoo, symbol, start=date(2024, 1, 1), now=SUNDAY):
    return fetch_chart(prepared_session(yahoo.url, 20), symbol, start, now).bars


@pytest.mark.parametrize(
    ("days", "quoted_at", "closes"),
    [
        (DAYS, "2024-06-29T03:30:16Z", [1, 2, 3]),
        (DAYS, "2024-06-28T21:59:07Z", [1, 2, 3]),
        (DAYS[:2], "2024-06-28T21:59:07Z", [1, 2]),
    ],
)
def test_a_currencys_latest_quote_is_no_close(yahoo, days, quoted_at, closes):
    bars = bars_of([*closes, 9], [*days, "2024-06-29"])
    listing = Listing(bars, zone="Europe/London", opens_at="00:00:00", instrument="CURRENCY")
    reply = orjson.loads(listing.chart("GBPEUR=X", 0))
    chart, stamp = reply["chart"]["result"][0], int(datetime.fromisoformat(quoted_at).timestamp())
    chart["timestamp"][-1] = chart["meta"]["regularMarketTime"] = stamp
    yahoo.listings["GBPEUR=X"] = orjson.dumps(reply)
    assert fetched(yahoo, "GBPEUR=X").close.tolist() == closes


@pytest.mark.parametrize(("symbol", "instrument"), [("GC=F", "FUTURE"), ("CHF=X", "CURRENCY")])
def test_a_weekends_row_is_left_out(yahoo, symbol, instrument):
    bars = bars_of([1, 2, 3, 9], [*DAYS, "2024-06-30"])
    yahoo.listings[symbol] = Listing(bars, instrument=instrument)
    monday = datetime(2024, 7, 1, 12, tzinfo=UTC)
    assert fetched(yahoo, symbol, now=monday).close.tolist() == [1, 2, 3]


def test_a_missing_volume_is_not_a_day_without_trades(yahoo):
    yahoo.listings["ACME"] = Listing(replace(bars_of([1, 2, 3]), volume=np.array([5, np.nan, 0])))
    np.testing.assert_equal(fetched(yahoo, "ACME").volume, [5, np.nan, 0])


@pytest.mark.parametrize("start", [date(1970, 1, 1), date(1900, 1, 1), date.min])
def test_any_early_start_gives_the_whole_history(yahoo, start):
    yahoo.listings["ETH-USD"] = crypto(bars_of([1, 2, 3]))
    assert len(fetched(yahoo, "ETH-USD", start)) == 3
    ((_, asked),) = yahoo.downloads
    assert asked.item() <= date(1970, 1, 1)
    assert (datetime.now(UTC).date() - asked.item()).days < 36_500
