from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from tests.generated import bars_of, random_walk
from tickcone.prices.deadlines import ends_in_final_bar, is_live, stale_from
from tickcone.prices.series import PriceSeries


def series_of(symbol, calendar, end):
    return PriceSeries(symbol, calendar, random_walk(70, end=end, calendar=calendar), [])


@pytest.mark.parametrize(
    ("symbol", "calendar", "zone", "origin", "fixed_at"),
    [
        ("KO", "XNYS", None, "2024-06-18", "2024-06-20T20:00Z"),
        ("KO", "XNYS", None, "2024-07-02", "2024-07-03T17:00Z"),
        ("PKO.WA", "XWAR", None, "2024-06-21", "2024-06-24T15:00Z"),
        ("GC=F", "XNYS", None, "2024-06-20", "2024-06-21T17:00Z"),
        ("BTC-USD", "24/7", "UTC", "2024-06-21", "2024-06-23T00:00Z"),
        ("VNM.VN", "24/5", "Asia/Ho_Chi_Minh", "2024-06-20", "2024-06-21T05:00Z"),
        ("NBK.KW", "SUN-THU", "Asia/Kuwait", "2024-06-20", "2024-06-23T09:00Z"),
        ("ANY", "24/5", None, "2024-06-20", "2024-06-21T03:00Z"),
        ("EURUSD=X", "24/5", "Europe/London", "2024-06-21", "2024-06-23T23:00Z"),
        ("JPY=X", "24/5", None, "2024-01-09", "2024-01-10T00:00Z"),
    ],
)
def test_a_forecast_is_live_until_its_first_outcome_is_fixed(
    symbol, calendar, zone, origin, fixed_at
):
    series, moment = series_of(symbol, calendar, origin), datetime.fromisoformat(fixed_at)
    assert is_live(series, moment - timedelta(minutes=1), zone)
    assert not is_live(series, moment, zone)


def test_a_currency_that_is_fixed_as_its_day_ends_can_be_live_on_any_day():
    series, now = series_of("EURUSD=X", "24/5", "2009-06-23"), "2009-06-24T00:30Z"
    late = replace(series, bars=replace(series.bars, open=np.roll(series.bars.close, 1)))
    assert [is_live(one, datetime.fromisoformat(now)) for one in (series, late)] == [False, True]


def test_a_currencys_weekend_row_is_not_final():
    series = PriceSeries("EURUSD=X", "24/5", bars_of([1, 1], ["2024-06-21", "2024-06-22"]), [])
    assert not ends_in_final_bar(series, datetime.fromisoformat("2024-06-23T12:00Z"))


@pytest.mark.parametrize(
    ("calendar", "last", "stale"),
    [
        ("XWAR", "2024-06-25", "2024-06-27T17:00"),
        ("XWAR", "2024-06-27", "2024-07-01T17:00"),  # Friday's close comes on Monday morning.
        ("XNYS", "2024-06-27", "2024-06-29T22:00"),
        ("24/7", "2024-06-27", "2024-06-30T02:00"),
    ],
)
def test_a_close_that_comes_with_the_next_open_is_not_stale_before_that(calendar, last, stale):
    assert stale_from(calendar, date.fromisoformat(last)) == np.datetime64(stale)
