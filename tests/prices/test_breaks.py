"""Steps that last: undeclared splits, other units, other securities and gaps."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tickcone
from tests.frames.made_up import frame_of
from tests.generated import bars_of, random_walk, scaled, trading_days
from tests.prices.test_screening import NOTHING, assert_untouched, bare, held_rows
from tests.vendor_data import DATA, needs_vendor_data
from tickcone.errors import Conflict
from tickcone.prices.bars import Action
from tickcone.prices.exchanges import calendar_from_dates, calendar_from_zone, unit_from_symbol
from tickcone.prices.identity import resumes_elsewhere, would_splice_another
from tickcone.prices.replacing import on_the_files_scale
from tickcone.prices.screening import screen

BARS = random_walk(120)


def from_row(row, factor, bars=BARS):
    return bars.merged_with(scaled(bars[row:], factor))


@pytest.mark.parametrize("factor", [35, 8, 100, 2, 1 / 2, 1 / 4, 1 / 20, 1 / 100])
@pytest.mark.parametrize("seed", range(3))
def test_an_undeclared_split_is_adjusted_for(factor, seed):
    bars = random_walk(120, seed, 0.01)
    bars.volume[:] = (bars.volume * np.random.default_rng(seed).lognormal(0, 0.25, 120)).round()
    result = screen(from_row(80, factor, bars), [], NOTHING)
    np.testing.assert_allclose(result.bars.close, bars.close * factor, rtol=0.03)
    assert "none is declared" in result.notes[0]


@pytest.mark.parametrize("factor", [35, 1 / 10])
def test_an_undeclared_split_is_held_until_it_has_lasted(factor):
    given = from_row(100, factor)
    for end in (101, 105):
        result = screen(given[95:end], [], BARS[:100])
        assert (len(result.held), len(result.bars), result.new_split) == (end - 100, 5, 1)
    assert screen(given[95:106], [], BARS[:100]).new_split == pytest.approx(1 / factor, rel=0.03)


def test_a_stretch_on_another_scale_leaves_the_rest_as_it_was():
    result = screen(BARS.merged_with(scaled(BARS[40:70], 35)), [], NOTHING)
    np.testing.assert_allclose(result.bars.close, BARS.close)


def test_like_steps_of_which_only_some_seem_splits_are_all_kept_and_named():
    given = from_row(80, 0.5, from_row(40, 0.5))
    given.volume[:40] *= 4
    result = screen(given, [], NOTHING)
    np.testing.assert_array_equal(result.bars.close, given.close)
    assert f"{given.date[40]}, {given.date[80]}" in result.notes[0]


def test_a_crash_that_doubles_the_volume_for_good_is_no_split():
    crashed = from_row(80, 0.5)
    wide = replace(crashed, high=crashed.high * np.where(np.arange(120) == 80, 1.25, 1))
    busy = replace(crashed, volume=crashed.volume * np.where(np.arange(120) == 80, 4, 1))
    assert_untouched(wide)
    assert_untouched(busy)


def test_a_coin_that_halves_on_twice_the_trade_has_crashed():
    coin = random_walk(120, volatility=0.04, calendar="24/7")
    assert_untouched(from_row(80, 0.5, coin))
    assert "none is declared" in screen(from_row(80, 50, coin), [], NOTHING).notes[0]


def test_a_great_jump_with_no_volumes_to_judge_by_is_named():
    result = screen(replace(from_row(80, 8), volume=np.full(120, np.nan)), [], NOTHING)
    assert f"on {BARS.date[80]}, with no split" in result.notes[0]


def test_a_fall_by_a_declared_payout_is_neither_a_bad_print_nor_a_split():
    bars = bars_of([100] * 20 + [40])
    assert_untouched(bars, [Action(bars.date[-1].item(), "dividend", 60)])
    bars = bars_of([80] * 10 + [64] * 10)
    day = bars.date[10].item()
    assert_untouched(bars, [Action(day, "dividend", 16), Action(day, "split", 1.25)])


@pytest.mark.parametrize(
    ("symbol", "calendar", "factor"),
    [("A.KW", "SUN-THU", 1000), ("A.TA", "XTAE", 100), ("A.JO", "XJSE", 100), ("A.L", "XLON", 100)],
)
@pytest.mark.parametrize("count", [1, 30, 90])
def test_last_bars_in_the_whole_currency_go_back_to_the_quoted_unit(
    symbol, calendar, factor, count
):
    bars = scaled(random_walk(120, calendar=calendar), 8)
    flipped = replace(from_row(-count, 1 / factor, bars), volume=bars.volume)
    with pytest.warns(tickcone.TickconeWarning, match=f"{factor:,} times"):
        found = tickcone.read_prices(frame_of(flipped, symbol))
    np.testing.assert_allclose(found.close, bars.close)


@pytest.mark.parametrize(
    ("symbol", "zone", "unit"),
    [
        ("A.KW", "Asia/Riyadh", "KWF"),
        ("A.QA", "Asia/Qatar", "QAR"),
        ("A.CA", "Africa/Cairo", "EGP"),
        ("ACME", "Asia/Kuwait", None),
    ],
)
def test_a_market_that_rests_on_fridays_is_forecast_for_its_own_week(symbol, zone, unit):
    bars = random_walk(120, calendar="SUN-THU")
    assert calendar_from_dates(symbol, bars.date) == calendar_from_zone(symbol, zone) == "SUN-THU"
    assert unit_from_symbol(symbol, "SUN-THU") == unit
    prices = frame_of(bars, symbol)
    days = tickcone.fit(prices, model="ewma").forecast(prices, days=5).date
    assert days.dt.strftime("%a").tolist() == ["Sun", "Mon", "Tue", "Wed", "Thu"]


def test_a_canadian_share_written_with_egypts_suffix_keeps_its_week():
    assert calendar_from_dates("RY.CA", trading_days(300)) == "XNYS"


@pytest.mark.parametrize("closes", [[1], [1] * 9, [0.8] * 9, [0.1] * 9, [0.0067, 0.00671] * 5])
def test_a_zero_after_a_small_steady_price_is_held_back(closes):
    assert held_rows(screen(bare(*closes, 0), [], NOTHING)) == [len(closes)]


@pytest.mark.parametrize("closes", [[0.3, 0.2, 0.12], [0.01] * 9, [0.04, 0.02, 0.03]])
def test_a_yield_may_fall_to_zero(closes):
    assert_untouched(bare(*closes, 0))


def test_another_companys_prices_are_told_from_another_scale_and_from_a_correction():
    other = scaled(random_walk(120, seed=5), 3)
    for rows in (slice(60, None), slice(-6, None), slice(30, 60)):
        assert would_splice_another(BARS, other[rows])
        assert not would_splice_another(BARS, scaled(BARS, 3)[rows])
        assert not would_splice_another(BARS.merged_with(other[rows]), BARS[rows])
    assert not would_splice_another(BARS, other)


@pytest.mark.parametrize("shared", [1, 2, 4])
def test_a_few_shared_dates_at_a_round_ratio_move_nothing_if_they_are_other_trades(shared):
    stored, other = BARS[: 100 + shared], random_walk(120, seed=5)[100:]
    other = replace(scaled(other, 40 * BARS.close[100] / other.close[0]), volume=3 * other.volume)
    with pytest.raises(Conflict, match="not ACME's"):
        on_the_files_scale("ACME", stored, [], other, [])
    moved, _ = on_the_files_scale("ACME", stored, [], scaled(BARS[100:], 40), [])
    np.testing.assert_allclose(moved.close, 40 * stored.close)


@pytest.mark.parametrize(
    ("end", "factor", "is_break"),
    [("2024-03-28", 8, True), ("2024-03-28", 0.2, True), ("2024-03-28", 1.7, False),
     ("2004-03-31", 30, False)],
)  # fmt: skip
def test_prices_may_resume_only_where_they_could_have_walked(end, factor, is_break):
    earlier, later = random_walk(100, end=end), random_walk(20, seed=1)
    later = scaled(later, factor * earlier.close[-1] / later.close[0])
    assert resumes_elsewhere(earlier, later) == is_break


def test_reading_names_a_gap():
    with pytest.warns(tickcone.TickconeWarning, match=f"gap of 30 .* on {BARS.date[-1]}"):
        tickcone.read_prices(frame_of(BARS[np.r_[:89, 119]], "ACME"))


@needs_vendor_data
@pytest.mark.filterwarnings("error::tickcone.TickconeWarning")
@pytest.mark.parametrize("panel", ["prices", "wide"])
def test_reading_changes_nothing_in_the_real_panels(panel):
    paths = list((DATA / panel).glob("*.csv"))
    assert len(paths) >= 30
    for path in paths:
        given = pd.read_csv(path)
        found = tickcone.read_prices(given, path.stem)
        for name in given.columns.drop("Date"):
            np.testing.assert_array_equal(found[name.lower()], given[name], path.name)


@needs_vendor_data
@pytest.mark.filterwarnings("ignore::tickcone.TickconeWarning")
def test_a_real_yield_near_zero_is_refused_under_any_symbol():
    prices = tickcone.read_prices(DATA / "exports/yahoo_web_null_rows_IRX.csv", "YLD")
    for part in (prices, prices[:-1500], prices[-300:]):
        with pytest.raises(tickcone.BadInput, match="moves like a yield"):
            tickcone.fit(part, model="ewma").forecast(part)
