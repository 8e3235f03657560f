from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.portfolio.market import DAYS, noise, risk, share, ticker, valued
from tickcone.errors import BadInput
from tickcone.models.distribution import BANDS
from tickcone.models.history import history_of
from tickcone.models.interface import FitOptions
from tickcone.models.market import NO_MARKET
from tickcone.models.outlook import day_by_day, in_prices
from tickcone.models.table import DEFAULT
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.risk import history_notes
from tickcone.portfolio.stress import replays
from tickcone.prices.reports import Report

ONE, TWO, SIX = share("ONE", 1), share("TWO", 2), share("SIX", 3, beta=0)
POUND = ticker("GBPUSD=X", noise(4) / 2, 1.25, "24/5")
COIN = ticker("BTC-USD", 3 * noise(5), calendar="24/7", end="2024-06-30")
# It moves the price on 9 July, the sixth day ahead.
REPORTS = [
    Report(date(2024, 7, 8) - timedelta(91 * n), "after_close", True, "file") for n in range(8)
][::-1]


@pytest.fixture(scope="module")
def lstm():
    return DEFAULT.fit([history_of(ONE), history_of(TWO)], None, FitOptions())


def cut(series, rows):
    return replace(series, bars=series.bars[rows])


@pytest.mark.parametrize("series", [ONE, replace(ONE, reports=REPORTS), COIN, POUND])
def test_one_holding_has_the_tickers_own_forecast(series, lstm):
    found = risk([series, TWO], {series.symbol: 30}, forecaster=lstm, days=40)
    own = in_prices(series, day_by_day(lstm, history_of(series), NO_MARKET, 40), "", [0.01])
    assert found.points["date"].tolist() == own["date"].tolist()
    for band in BANDS:
        assert found.points[band] == pytest.approx(30 * own[band], rel=1e-6)
    assert found.points["volatility"] == pytest.approx(own["volatility"], rel=1e-4)
    last = series.bars.close[-1]
    assert found.losses.var95 == pytest.approx(30 * (last - own["lo90"][-1]), rel=1e-4)
    assert found.losses.var99 == pytest.approx(30 * (last - own["q0.01"][-1]), rel=1e-4)
    assert (found.shares, found.diversification) == ({series.symbol: pytest.approx(1)}, 0)


def test_a_short_loses_what_the_price_may_gain(lstm):
    long, short = (risk([ONE], {"ONE": size}, forecaster=lstm, days=60) for size in (10, -10))
    assert short.losses.var95 == pytest.approx(long.points["hi90"][-1] - 1000, rel=1e-4)


@pytest.mark.parametrize("cash", [5000, -2000, -1999.999, -9000])
def test_cash_changes_the_value_and_not_the_loss(cash, lstm):
    held = [ONE, TWO], {"ONE": 10, "TWO": 10}
    without, with_cash = (risk(*held, cash=c, forecaster=lstm) for c in ({}, {"USD": cash}))
    assert (with_cash.losses, with_cash.shares) == (without.losses, without.shares)
    assert with_cash.points["lo80"] == pytest.approx(without.points["lo80"] + cash)
    valuation = valued(*held, cash={"USD": cash})
    assert (valuation.weight(valuation.positions[0]) is None) == (cash < 0)


def test_a_hedge_lowers_the_loss_and_has_a_negative_share(lstm):
    twin = ticker("TWIN", noise(0) + noise(1) + noise(6) / 20)
    alone, half, whole = (
        risk([ONE, twin], {"ONE": 10, "TWIN": size}, forecaster=lstm) for size in (0, -5, -10)
    )
    assert half.losses.var95 == pytest.approx(alone.losses.var95 / 2, rel=0.15)
    assert half.shares["TWIN"] == pytest.approx(-1, abs=0.1)
    assert 0 < whole.losses.var95 < 0.06 * alone.losses.var95


@pytest.mark.parametrize("count", [2, 40, 150])
def test_the_spread_is_that_of_the_process(count):
    shares = [share(f"S{seed}", 10 + seed) for seed in range(count)]
    found = risk(shares, {one.symbol: 10 / count for one in shares})
    assert found.points["volatility"][-1] == pytest.approx(
        0.01 * np.sqrt(10 + 10 / count), rel=0.15
    )
    assert found.diversification == pytest.approx(sum(found.alone.values()) - found.losses.var95)
    assert found.diversification > 0.1 * found.losses.var95


def test_a_report_steps_the_cone_out_and_raises_its_companys_share():
    tickers, held = [replace(ONE, reports=REPORTS), TWO], {"ONE": 10, "TWO": 10}
    assert np.diff(risk(tickers, held).points["volatility"] ** 2).argmax() + 2 == 6
    before, after = (risk(tickers, held, days=days).shares["ONE"] for days in (5, 6))
    assert after > before + 0.03


def test_news_that_reaches_a_market_a_day_later_still_counts():
    days = ONE.bars.date
    follower = replace(ticker("LATE.T", np.roll(noise(0) + noise(1), 1)), calendar_name="XTKS")
    assert (follower.bars.date == days).all()
    together = risk([ONE, follower], {"ONE": 10, "LATE.T": 10}, days=20).points["volatility"]
    alone = risk([ONE], {"ONE": 20}, days=20).points["volatility"]
    assert together[0] / alone[0] == pytest.approx(0.71, abs=0.07)
    assert together[-1] / alone[-1] == pytest.approx(0.99, abs=0.1)


def test_a_coin_among_shares_has_its_weekends():
    found = risk([ONE, COIN], {"ONE": 1e-6, "BTC-USD": 10}, days=5)
    alone = risk([COIN], {"BTC-USD": 10}, days=8)
    assert found.points["date"][-1] == alone.points["date"][-1] == np.datetime64("2024-07-08")
    assert found.losses.var95 == pytest.approx(alone.losses.var95, rel=0.05)


@pytest.mark.parametrize("rows", [slice(-1, None), slice(-30, None), slice(-120, None), slice(-90)])
def test_a_short_or_stale_history_is_named_and_shortens_no_other(rows):
    held, part = {"ONE": 10, "TWO": 3}, cut(TWO, rows)
    part = replace(part, bars=replace(part.bars, close=part.bars.close * 100 / part.bars.close[-1]))
    valuation = valued([ONE, part], held)
    assert len(Exposures.of(valuation).days) == DAYS
    assert [note.split()[0] for note in history_notes(valuation)] == ["TWO"]
    ratio = risk([ONE, part], held).losses.var95 / risk([ONE, TWO], held).losses.var95
    assert 0.85 < ratio < (1.15 if len(part.bars) > 60 else 1.4)


def test_a_stale_hedge_still_hedges():
    stale = cut(replace(ONE, symbol="OLD"), slice(-60))
    held = {"ONE": 10, "OLD": -1000 / stale.bars.close[-1]}
    newer = cut(ONE, slice(-700, None))
    assert risk([newer, stale], held).losses.var95 < 0.05 * risk([ONE], {"ONE": 10}).losses.var95


def test_other_tickers_have_no_say():
    held = {"ONE": 10, "TWO": 10}
    crowded = risk([ONE, TWO, COIN, POUND, cut(SIX, slice(50))], held)
    assert crowded.losses == risk([ONE, TWO], held).losses


def test_a_london_holding_is_in_pence_and_carries_the_pounds_risk():
    london = ticker("VOD", noise(7) / 2, 80, "XLON")
    inverse = replace(ticker("GBP=X", -noise(4) / 2, 0.8, "24/5"))
    in_pounds = risk([london], {"VOD": 1000}, "GBP", VOD="GBp")
    direct, inverted = (risk([london, pair], {"VOD": 1000}, VOD="GBp") for pair in (POUND, inverse))
    assert valued([london, POUND], {"VOD": 1000}, VOD="GBp").value == pytest.approx(1000)
    assert valued([london, inverse], {"VOD": 1000}, VOD="GBp").value == pytest.approx(1000)
    assert direct.losses.var95 == pytest.approx(inverted.losses.var95, rel=0.02)
    apart = [
        one.points["volatility"][-1] for one in (in_pounds, risk([POUND], {}, cash={"GBP": 1}))
    ]
    assert direct.points["volatility"][-1] == pytest.approx(np.hypot(*apart), rel=0.1)


def test_a_rate_is_reached_through_the_dollar_and_a_stale_one_is_passed_over():
    yen = ticker("JPY=X", noise(8) / 2, 150, "24/5")
    old = ticker("GBPJPY=X", noise(9), 1, "24/5", "2023-01-31")
    for rates in ([POUND, yen], [POUND, yen, old]):
        assert valued(rates, {}, "JPY", {"GBP": 10}).value == pytest.approx(10 * 1.25 * 150)
    assert risk([POUND, yen], {}, "JPY", {"GBP": 10}).shares == {"GBP cash": pytest.approx(1)}
    assert "JPY=X" in valued([POUND], {}, "JPY", {"GBP": 10}).excluded["GBP cash"]


def test_no_risk_is_shown_only_where_there_is_none():
    assert risk([], {}, cash={"USD": 5}).losses.var99 == 0
    assert risk([ONE], {"ONE": 0}, cash={"USD": 5}).points["lo95"].tolist() == [5] * 10
    with pytest.raises(BadInput, match="NOPE: It has no prices"):
        risk([ONE], {"NOPE": 1}, cash={"USD": 5})


ODD = [ONE, cut(TWO, slice(-3, None)), cut(SIX, slice(-200)), COIN, ticker("FLAT", np.zeros(300))]


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([0, 1e-6, 1, 7, 1e9, -1, -7]), min_size=5, max_size=5), st.booleans()
)
def test_any_holdings_give_ordered_figures(sizes, is_far):
    held = {one.symbol: size for one, size in zip(ODD, sizes, strict=True) if size}
    found = risk(ODD, held | {"ONE": sizes[0] or 1}, days=365 if is_far else 3)
    bands, losses = np.array([found.points[band] for band in BANDS]), found.losses
    assert np.isfinite(bands).all()
    assert (np.diff(bands, axis=0) >= 0).all()
    assert 0 <= losses.var95 <= min(losses.es95, losses.var99)
    assert sum(found.shares.values()) == pytest.approx(1)
    assert min(sizes) < 0 or bands.min() >= 0


def test_replays_find_the_crash_and_estimate_what_was_not_listed():
    steps = noise(0, 1300).copy()
    crash = ticker("OLD", steps).bars.date.searchsorted(np.datetime64("2020-03-02"))
    steps[crash : crash + 10] = -0.04
    old, new = ticker("OLD", steps), ticker("NEW", 2 * steps[-200:])
    found = replays(Exposures.of(valued([old, new], {"OLD": 10, "NEW": 5})), 10)
    worst, march = found[0], next(one for one in found if one.name == "March 2020")
    assert (worst.start, worst.end) == (date(2020, 2, 28), date(2020, 3, 13))
    assert worst.gains == pytest.approx({"OLD": 1000 * np.expm1(-0.4), "NEW": 500 * np.expm1(-0.8)})
    assert (worst.covered, worst.estimated) == (pytest.approx(2 / 3), ["NEW"])
    closes = old.bars.between(march.start, march.end).close
    assert march.gains["OLD"] == pytest.approx(1000 * (closes[-1] / closes[0] - 1))
    assert found[1].end <= worst.start or found[1].start >= worst.end
    assert "Autumn 2008" not in [one.name for one in found]
