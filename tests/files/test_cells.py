"""Numbers, dates and trading days."""

import numpy as np
import pandas as pd
import pytest

from tests.files.samples import closes, dates, joined, only, read
from tickcone.errors import BadInput


def priced(*texts):
    return "Date;Close\n" + "".join(f"2024-01-{n:02};{text}\n" for n, text in enumerate(texts, 1))


def dated(*texts):
    return joined([["time", "close"], *([text, 5 + n] for n, text in enumerate(texts))], ";")


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["(37.63)", "−1.5", "-$2", "3-", "+.5", "0"], [-37.63, -1.5, -2, -3, 0.5, 0]),
        (["1,23,456.50", "Rs. 12"], [123456.5, 12]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1,234", "0,987"], [1.234, 0.987]),
        (["987", "1,012"], [987, 1012]),
        (["1", "1,012"], [1, 1.012]),
        (["１２．５", '="13.5"', "1,45E+01"], [12.5, 13.5, 14.5]),
    ],
)
def test_numbers_in_any_spelling(texts, values):
    assert closes(priced(*texts)) == values


def test_a_mark_that_could_be_either_needs_the_option():
    text = priced("1.234", "1.240")

    with pytest.raises(BadInput, match=r"'1\.234' on line 2.*decimal=comma"):
        read(text)
    assert closes(text, decimal="point") == [1.234, 1.24]
    assert closes(text, decimal="comma") == [1234, 1240]


def test_another_column_can_settle_the_mark():
    assert closes('Date,Price,Change %\n2024-01-02,"71,000",0.5%') == [71000]
    assert closes('Date,Price,Change %\n2024-01-02,"71,000","0,5%"') == [71]


@pytest.mark.parametrize(
    ("text", "volume"),
    [
        ("51.3M", 51_300_000),
        ("1,5 Mrd.", 1.5e9),
        ("90,000,000,000", 9e10),
        ("7.6", 8),
        ("-4", np.nan),
    ],
)
def test_volume_is_a_whole_number(text, volume):
    np.testing.assert_equal(only(f"Date;Close;Vol.\n2024-01-02;5;{text}").bars.volume, [volume])


@pytest.mark.parametrize(
    "text",
    [
        *[
            "5 mars 2024",
            "5. März 2024",
            "mar., 5 de marzo de 2024",
            "March 5th, 2024",
            "2024- 03- 05",
        ],
        *[
            "45356",
            "45356.6667",
            "1709596800",
            "1709596800000",
            "1709596800000000000",
            "1.7095968E+12",
        ],
        *["20240305 160000", "20240305160000", "Tue Mar 05 2024 00:00:00 GMT+0100", "5 мар. 2024"],
        *["2024-03-04T17:00:00-07:00", "2024-03-04T23:00:00Z", "2024-03-05T23:59:59.999Z"],
    ],
)
def test_dates_in_any_spelling(text):
    assert dates(dated(text)) == ["2024-03-05"]


def test_the_spacing_of_rows_tells_day_from_month():
    assert dates(dated("03/04/2024", "04/04/2024")) == ["2024-04-03", "2024-04-04"]
    assert dates(dated("04/03/2024", "04/04/2024")) == ["2024-04-03", "2024-04-04"]


@pytest.mark.parametrize("texts", [["03/04/2024"], ["01/01/2024", "02/01/2024", "03/01/2024"]])
def test_an_order_that_cannot_be_told_needs_the_option(texts):
    with pytest.raises(BadInput, match=r"on line \d.*date_order="):
        read(dated(*texts))
    assert len(dates(dated(*texts), date_order="dmy")) == len(texts)


def test_firsts_of_months_over_years_are_monthly_and_not_days_of_january():
    with pytest.raises(BadInput, match="monthly"):
        read(dated(*(f"{month:02}/01/{year}" for year in (2020, 2021) for month in range(1, 13))))


def test_a_mixture_of_orders_is_refused():
    texts = ["13/01/2024", "14/01/2024", "15/01/2024", "01/16/2024", "01/17/2024"]

    with pytest.raises(BadInput, match="mixes day-first and month-first"):
        read(dated(*texts))


def test_dates_that_do_not_exist_or_are_out_of_range_are_skipped():
    file = read(dated("1799-12-31", "2023-02-29", "2024-02-29", "2200-01-01", "2024-03-01 25:00"))

    assert [skip.line for skip in file.skipped] == [2, 3, 5, 6]


@pytest.mark.parametrize("spelling", ["unix", "utc", "exchange", "user"])
@pytest.mark.parametrize(
    ("zone", "hours"),
    [
        *[
            (zone, 0)
            for zone in ("Asia/Tokyo", "Asia/Kolkata", "Europe/London", "America/New_York")
        ],
        *[("Australia/Sydney", 0), ("Australia/Sydney", 10), ("Pacific/Auckland", 10)],
        *[
            ("America/New_York", 9.5),
            ("America/New_York", 16),
            ("Europe/Berlin", 0),
            ("Asia/Tokyo", 9),
        ],
    ],
)
def test_instants_land_on_the_exchanges_day_across_daylight_saving(zone, hours, spelling):
    days = pd.bdate_range("2024-02-01", "2024-11-29")
    local = (days + pd.Timedelta(hours=hours)).tz_localize(zone)
    texts = {
        "unix": local.as_unit("s").asi8,
        "utc": local.tz_convert("UTC"),
        "exchange": local,
        "user": local.tz_convert("America/Los_Angeles"),
    }[spelling]

    assert dates(dated(*texts)) == list(days.strftime("%Y-%m-%d"))
    assert dates(dated(*texts), timezone=zone) == list(days.strftime("%Y-%m-%d"))


def test_a_market_that_trades_from_sunday_keeps_its_days():
    days = pd.bdate_range("2024-01-07", periods=30, freq="C", weekmask="Sun Mon Tue Wed Thu")

    assert dates(dated(*days.strftime("%Y-%m-%dT07:00:00Z"))) == list(days.strftime("%Y-%m-%d"))


def test_a_lone_instant_that_could_be_either_day_needs_the_zone():
    text = dated("2024-01-09T15:00:00Z")

    with pytest.raises(BadInput, match="timezone="):
        read(text)
    assert dates(text, timezone="Asia/Tokyo") == ["2024-01-10"]


@pytest.mark.parametrize("name", ["Mars/Olympus", "../etc", "Europe", "\0"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(BadInput, match="unknown"):
        read(priced("5"), timezone=name)
