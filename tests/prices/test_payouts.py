"""Total return is right or unknown, from a file and from a DataFrame alike."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickcone
from tests.generated import random_walk, trading_days
from tests.vendor_data import DATA, needs_vendor_data
from tickcone.prices.bars import Action
from tickcone.prices.payouts import presumed_known
from tickcone.prices.periods import Periods

DAY = np.arange(40)
ON_THE_DAY = DAY == 20


def stepping(before, after, **columns):
    """One quarter, whose 21st bar is the ex-date. A number is what a column holds on that day."""
    frame = pd.DataFrame({"Date": trading_days(40), "Close": np.where(DAY < 20, before, after)})
    for name, value in columns.items():
        frame[name.replace("_", " ")] = value * ON_THE_DAY if np.isscalar(value) else value
    return frame


@pytest.fixture(params=["file", "frame"])
def read(request):
    def read_one(frame, ticker="ACME"):
        source = frame.to_csv(index=False).encode() if request.param == "file" else frame
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            prices = tickcone.read_prices(source, ticker)
            returns = tickcone.trend(prices).total_return.to_numpy()
        return prices, returns, " ".join(str(one.message) for one in caught)

    return read_one


def level(price):
    return np.full(40, price)


@pytest.mark.parametrize(
    "frame",
    [
        stepping(95, 95, Dividends=5),
        stepping(95, 95, Dividends=0.3, Stock_Splits=0),
        stepping(95, 95, Dividend=9),
        stepping(100, 95, Dividends=5, Stock_Splits=0),
        stepping(100, 99, Dividend=1),
        stepping(100, 97, Adj_Close=level(97)),
        stepping(97, 97).rename(columns={"Close": "Adj Close"}),
        stepping(50, 44, Dividends=1, Capital_Gains=5, Adj_Close=level(44)),
        stepping(50, 44, Dividends=6, Capital_Gains=5, Adj_Close=np.where(DAY < 20, 39, 44)),
        stepping(20, 17, Dividend=2, Capital_Gains=1),
        stepping(20, 18, Dividend=2, Capital_Gains=2),
        stepping(20, 18, Dividend=0, Capital_Gains=2),
        stepping(44, 44, Dividends=1, Capital_Gains=5, Stock_Splits=0),
        stepping(80, 64, Dividends=16, Adj_Close=level(64)),
        stepping(90, 45, Dividends=45, Adj_Close=level(45)),
        stepping(90, 60, Dividends=0, Capital_Gains=30, Adj_Close=level(60)),
    ],
)
def test_what_left_the_price_comes_back_exactly_once(read, frame):
    prices, returns, said = read(frame)
    assert (returns.tolist(), said) == ([pytest.approx(0, abs=1e-9)], "")
    assert prices.close[0] == frame.iloc[0, 1]


@pytest.mark.parametrize(
    ("ticker", "before", "paid", "given"),
    [
        ("A.L", 250, 5, 500),
        ("A.L", 250, 5, 0.05),
        ("A.JO", 9000, 45, 4500),
        ("A.TA", 1200, 60, 0.6),
        ("A.KW", 800, 20, 20000),
        ("A.KW", 800, 20, 0.02),
        ("ACME", 250, 5, 500),
    ],
)
def test_a_dividend_in_another_unit_is_converted(read, ticker, before, paid, given):
    prices, returns, said = read(stepping(before, before - paid, Dividend=given), ticker)
    assert (prices.dividend.max(), returns[0]) == pytest.approx((paid, 0))
    assert "another unit" in said


@pytest.mark.parametrize(
    ("frame", "remark"),
    [
        (stepping(100, 99), ""),
        (stepping(100, 99, Dividend=level(np.nan)), ""),
        (stepping(100, 99, Dividend=1)[(DAY < 5) | (DAY > 18)], "gap"),
        (stepping(100, 100, Dividend=400), "left out"),
        (stepping(100, 98, Dividends=20, Adj_Close=np.where(DAY < 20, 80, 98)), "left out"),
        (stepping(50, 44, Dividends=1, Adj_Close=level(44)), ""),
        (stepping(50, 49.25, Dividend=0.6, Capital_Gains=0.3), "capital gain"),
        (stepping(0.5, 0.49, Adj_Close=np.where(DAY < 20, 0.3, 0.31)), ""),
    ],
)
def test_what_cannot_be_told_is_not_the_prices_change(read, frame, remark):
    _, returns, said = read(frame)
    assert np.isnan(returns).all()
    assert remark in said


def test_a_doubt_costs_only_its_own_quarter(read):
    bars = random_walk(180)
    dividend = 900.0 * (np.arange(180) == 90)
    _, returns, _ = read(
        pd.DataFrame({"Date": bars.date, "Close": bars.close, "Dividend": dividend})
    )
    assert np.isnan(returns).tolist() == [False, True, False]


def test_a_money_market_fund_earns_its_dividends(read):
    _, returns, _ = read(stepping(1, 1, Dividend=0.004 * (DAY % 10 == 5)))
    assert returns[0] == pytest.approx(1.004**4 - 1)


@pytest.mark.parametrize(("ticker", "known"), [("BTC-USD", True), ("^INDEX", False)])
def test_a_coin_pays_nothing_and_an_index_does_not_tell(read, ticker, known):
    frame = stepping(100, 110) if known else stepping(100, 110, Dividend=0)
    assert read(frame, ticker)[1][0] == pytest.approx(0.1 if known else np.nan, nan_ok=True)


def paying(seed, volatility, share):
    """Two years of a holder's wealth, the closes that go with it, and the dividends."""
    wealth = random_walk(500, seed, volatility)
    yields = share * (np.arange(500) % 63 == 30)
    close = wealth.close / (1 + yields).cumprod()
    return wealth.date, wealth.close * close[-1] / wealth.close[-1], close, yields * close


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("volatility", "share"), [(0.003, 0.01), (0.02, 0.003), (0.015, 0.05)])
def test_every_vendors_layout_gives_the_holders_return(read, seed, volatility, share):
    days, adjusted, close, paid = paying(seed, volatility, share)
    right = tickcone.trend(pd.Series(adjusted, days)).change
    for columns in (
        {"Close": adjusted, "Dividends": paid, "Stock Splits": 0},
        {"Close": close.round(6), "Adj Close": adjusted.round(6)},
        {"Close": close.round(2), "Adj Close": adjusted.round(2)},
        {"Close": close, "Dividend": paid},
    ):
        returns = read(pd.DataFrame({"Date": days, **columns}))[1]
        np.testing.assert_allclose(returns, right, atol=6e-4)
    for either in (close, adjusted):
        returns = read(pd.DataFrame({"Date": days, "Close": either, "Dividends": paid}))[1]
        is_clear = share > 3 * volatility
        np.testing.assert_allclose(
            returns, np.where(is_clear | ~np.isnan(returns), right, np.nan), atol=6e-4
        )


def test_a_series_stored_without_a_record_is_believed_only_where_its_prices_bear_it_out():
    days, adjusted, close, paid = paying(0, 0.005, 0.02)
    rows = np.flatnonzero(paid)
    dividends = [Action(days[row].item(), "dividend", paid[row]) for row in rows]
    inflated = [dividends[0]._replace(value=100 * paid[rows[0]]), *dividends[1:]]

    def unknown(closes, actions, from_feed):
        bars = random_walk(500)
        bars.close[:] = closes
        known = presumed_known(bars, actions, "GBp", from_feed=from_feed)
        return np.flatnonzero(~known.holds_all_up_to(days)).tolist()

    assert unknown(close, dividends, False) == unknown(close, [], True) == []
    assert unknown(adjusted, dividends, False) == rows.tolist()
    assert unknown(close, inflated, True) == [rows[0]]
    assert len(unknown(close, [], False)) == 500


@given(*[st.lists(st.booleans(), min_size=20, max_size=20).map(np.array)] * 2)
def test_periods_behave_as_sets_of_days(one, other):
    days = trading_days(20)
    first, second = (Periods.leading_to(days, chosen) for chosen in (one, other))
    assert (first | second).holds_all_up_to(days).tolist() == (one | other).tolist()
    assert first - second == Periods.leading_to(days, one & ~other)


@needs_vendor_data
@pytest.mark.filterwarnings("ignore::tickcone.TickconeWarning")
@pytest.mark.parametrize("name", ["*HSBA.L.csv", "yahoo_web_AAPL.csv"])
def test_yahoos_exports_give_the_return_of_their_adjusted_close(name):
    (path,) = (DATA / "exports").glob(name)
    trend = tickcone.trend(tickcone.read_prices(path, "ACME")).set_index("quarter")
    frame = pd.read_csv(path, index_col=0, parse_dates=True, dayfirst="HSBA" in name)
    right = tickcone.trend(frame["Adj Close"]).change
    np.testing.assert_allclose(trend.total_return, right, atol=1e-5)
    if "HSBA" in name:
        assert trend.total_return["2019Q3"] == pytest.approx(-0.0363, abs=5e-5)


@needs_vendor_data
def test_a_real_export_of_yfinances_default_counts_no_dividend_twice():
    (path,) = (DATA / "more_exports").glob("yfinance_adjusted*")
    trend = tickcone.trend(tickcone.read_prices(path, "2330.TW"))
    assert trend.total_return.tolist() == trend.change.tolist()
