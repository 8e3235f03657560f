import numpy as np
import pandas as pd
import pytest
import yfinance
from pandas.testing import assert_frame_equal

import tickcone
from app.providers.yahoo.session import YahooSession
from tests.frames.made_up import frame_of, two_tickers
from tests.generated import as_csv, random_walk
from tests.standins.yahoo import Listing

pytestmark = pytest.mark.filterwarnings("error::tickcone.TickconeWarning")

PRICES = two_tickers(200)
TIDY = tickcone.read_prices(PRICES)
WIDE = PRICES.pivot(index="date", columns="ticker")
CLOSES = ["ticker", "date", "close"]


@pytest.mark.parametrize(
    "frame",
    [
        PRICES.sample(frac=1, random_state=0),
        PRICES.rename(columns=str.title).set_index("Date"),
        PRICES.set_index(["ticker", "date"]),
        PRICES.assign(date=PRICES.date.dt.strftime("%Y-%m-%d")),
        PRICES.assign(date=PRICES.date.dt.date, ticker=PRICES.ticker.astype("category")),
        PRICES.assign(date=PRICES.date.dt.tz_localize("Asia/Tokyo")),
        PRICES.convert_dtypes(),
        pd.concat([PRICES, PRICES.tail(3)]),
        WIDE,
        WIDE.swaplevel(axis=1),
    ],
)
def test_every_layout_of_whole_bars_gives_the_same_prices(frame):
    assert_frame_equal(tickcone.read_prices(frame), TIDY)


@pytest.mark.parametrize(
    "frame",
    [
        WIDE.close,
        WIDE.close.reset_index(),
        WIDE.close.rename_axis(index=None, columns=None),
        PRICES[CLOSES].set_axis(["unique_id", "ds", "y"], axis=1),
    ],
)
def test_every_layout_of_closes_gives_the_same_prices(frame):
    assert_frame_equal(tickcone.read_prices(frame)[CLOSES], TIDY[CLOSES])


def test_tickers_that_spell_a_field_stay_tickers():
    found = tickcone.read_prices(WIDE.close.set_axis(["LOW", "Y"], axis=1))
    assert found.ticker.unique().tolist() == ["LOW", "Y"]


def test_what_yfinance_really_returns_is_read(yahoo, tmp_path):
    yfinance.set_tz_cache_location(str(tmp_path))
    for seed, symbol in enumerate(["KO", "PEP"]):
        yahoo.listings[symbol] = Listing(random_walk(200, seed))
    session, since = YahooSession(yahoo.url), {"start": "2020-01-01"}
    many = yfinance.download(["KO", "PEP"], session=session, threads=False, progress=False, **since)
    one = yfinance.Ticker("KO", session=session).history(**since)
    for found, expected in ((many, TIDY), (one, TIDY[TIDY.ticker == "KO"])):
        ticker = "KO" if found is one else None
        assert_frame_equal(tickcone.read_prices(found, ticker), expected, rtol=1e-6)


def test_dividends_count_once_whether_or_not_yfinance_adjusted_the_closes():
    days = pd.bdate_range("2024-01-02", periods=20)
    paid = np.where(np.arange(20) == 10, 5.0, 0)
    adjusted = pd.DataFrame({"Close": 95.0, "Dividends": paid}, days)
    raw = adjusted.assign(**{"Close": 100 - paid.cumsum(), "Adj Close": 95.0})
    assert [tickcone.trend(one).total_return[0] for one in (adjusted, raw)] == pytest.approx([0, 0])


def changed(column, row, value):
    frame = PRICES.astype({column: object})
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize(
    ("prices", "cause"),
    [
        (changed("close", 7, "abc"), "Column 'close', row 7: 'abc'"),
        (changed("high", 8, np.inf), "Column 'high', row 8"),
        (changed("date", 9, "01/02/2024"), "Column 'date', row 9"),
        (changed("ticker", 3, None), "Column 'ticker', row 3"),
        (PRICES.drop(columns="close"), "no column 'close'"),
        (PRICES.drop(columns=["close", "ticker"]), "no column 'close'"),
        (PRICES.drop(columns="date"), "column 'date'"),
        (PRICES.drop(columns="ticker"), "different closes on 2023-09-13"),
        (PRICES.assign(Close=1), "both hold the close"),
        (PRICES[::5], "weekly"),
        (PRICES[:0], "no row"),
        ("KO.csv", "read_prices"),
    ],
)
def test_bad_prices_are_refused_with_the_column_or_row(prices, cause):
    with pytest.raises(tickcone.BadInput, match=cause):
        tickcone.trend(prices)


def test_a_bad_print_is_left_out_with_a_warning_unless_screening_is_declined():
    spiked = changed("close", 50, 900.0)
    with pytest.warns(tickcone.TickconeWarning, match="KO: The bar of 2023-11-22") as caught:
        assert tickcone.trend(spiked).bars.sum() == 399
    assert caught[0].filename == __file__
    assert tickcone.trend(tickcone.read_prices(spiked, screen=False)).bars.sum() == 400


def test_files_go_by_their_own_names_and_report_skipped_lines(tmp_path):
    bars = random_walk(200)
    (tmp_path / "ko.csv").write_bytes(as_csv(bars))
    assert_frame_equal(tickcone.read_prices(tmp_path), frame_of(bars, "KO"))
    (tmp_path / "pep.csv").write_bytes(as_csv(bars) + b"soon,1,1,1,1,1\n")
    with pytest.warns(tickcone.TickconeWarning, match="PEP: Line 202"):
        assert len(tickcone.read_prices(tmp_path)) == 400
    with pytest.raises(tickcone.BadInput, match=r"none\.csv can't be read"):
        tickcone.read_prices(tmp_path / "none.csv")


def test_a_dividend_is_adjusted_along_with_prices_that_lacked_a_split():
    days, day = pd.bdate_range("2024-01-02", periods=40), np.arange(40)
    columns = {
        "close": np.where(day < 30, 400, 100),
        "split": 4 * (day == 30),
        "dividend": 8 * (day == 5),
    }
    with pytest.warns(tickcone.TickconeWarning, match="4:1 split"):
        found = tickcone.read_prices(pd.DataFrame(columns, days))
    assert (found.close.max(), found.dividend.max()) == (100, 2)
