from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.generated import bars_of, scaled, trading_days
from tickcone.news.levels import MOST_CROSSINGS, Level, Revision
from tickcone.prices.bars import Action
from tickcone.prices.series import PriceSeries

DAYS = trading_days(60)
PAST = [64, 63, 65, 62, 63, 61]


class Watch:
    """One level on one ticker, through a run of writes."""

    def __init__(self, closes=PAST, side="below", price=60):
        self.asked, self.bars, self.actions = price, bars_of(closes, DAYS[: len(closes)]), []
        self.level = Level.set(side, price, self.bars.date[-1].item(), closes[-1])

    def becomes(self, bars, *actions):
        bars = bars_of(bars, DAYS[: len(bars)]) if isinstance(bars, list) else bars
        new = PriceSeries("KO", "XNYS", bars, [*self.actions, *actions])
        revision = Revision(self.bars, self.actions, new)
        self.level, rows = revision.follow(self.level)
        self.bars, self.actions = bars, new.actions
        self.texts = [revision.crossing_text(self.level, row, self.asked, "USD") for row in rows]
        return rows

    def gains(self, *closes):
        return self.becomes([*self.bars.close, *closes])


def test_it_fires_once_for_a_crossing_and_rearms():
    watch = Watch()
    fired = [watch.gains(close) for close in (60, 59.5, 58, 60, 59)]
    assert fired == [[], [7], [], [], [10]]
    assert watch.texts == [f"KO closed below 60 USD on {DAYS[10]}, at 59."]


def test_a_price_that_is_there_already_has_to_cross_again():
    watch = Watch(side="above")
    assert not watch.level.armed
    assert [watch.gains(close) for close in (62, 59, 61)] == [[], [], [8]]


def test_a_feeds_rounding_is_no_crossing():
    assert Watch(price=60.1).gains(float(np.float32(60.1))) == []


@given(st.lists(st.lists(st.integers(58, 62), min_size=1, max_size=6), max_size=8))
def test_bars_that_come_together_cross_as_they_would_one_by_one(arrivals):
    together, apart = Watch(), Watch()
    for closes in arrivals:
        singly = [row for close in closes for row in apart.gains(close)]
        assert together.gains(*closes) == singly[-MOST_CROSSINGS:]
        assert together.level == apart.level


def test_a_crossing_that_is_over_says_where_the_price_is_now():
    watch = Watch()
    watch.gains(59, 66)
    assert watch.texts[0].endswith(f"at 59. Its latest close is 66, on {DAYS[7]}.")


@pytest.mark.parametrize("ratio", [10, 1.5, 0.125, 100])
@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize(("side", "price", "beyond"), [("below", 60, 59), ("above", 70, 71)])
def test_a_level_follows_a_split_or_a_new_unit(ratio, is_declared, side, price, beyond):
    watch = Watch(side=side, price=price)
    split = [Action(DAYS[6].item(), "split", ratio)] * is_declared
    assert watch.becomes(scaled(bars_of([*PAST, 62], DAYS[:7]), 1 / ratio), *split) == []
    assert watch.level.price == pytest.approx(price / ratio)
    assert watch.gains(beyond / ratio) == [7]
    assert f"{side} {price / ratio:g} USD (your {price}," in watch.texts[0]


def test_a_level_follows_a_split_that_is_adjusted_for_days_later():
    early = Watch(side="above", price=70)
    early.gains(41, 42)
    late = Watch([*PAST, 41, 42], "above", 45)
    for watch, level in ((early, 70 / 1.5), (late, 45)):
        adjusted = [*np.divide(PAST, 1.5), 41, 42, 43]
        assert watch.becomes(adjusted, Action(DAYS[6].item(), "split", 1.5)) == []
        assert watch.level.price == pytest.approx(level)


def test_a_past_that_is_adjusted_for_a_dividend_moves_no_level_and_fires_nothing():
    watch = Watch()
    assert watch.becomes(scaled(watch.bars, 0.98)) == []
    assert (watch.level.price, watch.gains(59.5)) == (60, [6])


def test_older_bars_and_their_corrections_fire_nothing():
    watch = Watch()
    assert watch.becomes([64, 50, 65, 62, 55, 61]) == []
    older = bars_of([70, 40, 70], np.array(["2020-01-06", "2020-01-07", "2020-01-08"]))
    assert watch.becomes(watch.bars.merged_with(older)) == []
    assert watch.level.armed


def test_a_corrected_last_close_counts_once():
    watch = Watch()
    assert watch.becomes([*PAST[:-1], 59]) == [5]
    assert watch.level.price == 60
    assert [watch.becomes([*PAST[:-1], close]) for close in (58, 61, 59)] == [[], [], []]


def test_bars_that_are_removed_and_come_back_fire_nothing():
    watch = Watch()
    assert watch.gains(59, 61, 58) == [6, 8]
    whole = watch.bars
    assert [watch.becomes(bars) for bars in (whole[:-1], whole[:-2], whole[:3], whole)] == [[]] * 4
    assert watch.gains(57) == []


def test_another_history_that_shares_no_day_fires_nothing():
    watch = Watch()
    assert watch.becomes(bars_of([70, 5, 6], DAYS[20:23])) == []


def test_a_dividend_that_takes_it_there_is_named():
    watch = Watch()
    watch.becomes([*PAST, 59], Action(date.fromisoformat(str(DAYS[6])), "dividend", 2.5))
    assert watch.texts[0].endswith(
        "ex-dividend by 2.5 USD that day; counting that, it rose 0.82%. "
        "Only the dividend took it there."
    )
