from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import tickcone
from tests.generated import bars_of, random_walk
from tickcone.news.events import past_events
from tickcone.news.moves import rare_moves
from tickcone.news.ranges import moves_outside
from tickcone.prices.bars import Action
from tickcone.prices.reports import Report
from tickcone.prices.series import PriceSeries

QUIET = 100 * (1 + 0.005 * (-1) ** np.arange(100))
THURSDAY, FRIDAY = date(2024, 6, 27), date(2024, 6, 28)


def ending_at(close, *actions, reports=()):
    return PriceSeries("KO", "XNYS", bars_of([*QUIET[:-1], close]), actions, reports=reports)


@pytest.mark.parametrize(
    ("close", "dividend", "kind", "text"),
    [
        (90.45, 0, "outside_band", "fell 10.0% on 2024-06-28, 10.4 times its usual move of the 60"),
        (90.45, 10, "dividend", "ex-dividend by 10 USD, or 10.0%. Counting that, it fell 0.05%."),
        (80.4, 1.005, "outside_band", "by 1.005 USD that day; counting that, it fell 19.0%."),
        (-37, 0, "outside_band", "fell 136.8% on 2024-06-28, to -37 USD."),
    ],
)
def test_a_fall_is_called_what_it_is(close, dividend, kind, text):
    series = ending_at(close, *[Action(FRIDAY, "dividend", dividend)] * bool(dividend))
    (news,) = rare_moves(series, THURSDAY, "USD")
    assert (news.kind, news.date) == (kind, FRIDAY)
    assert text in news.text


def test_ordinary_days_short_histories_and_a_cash_funds_tick_are_no_news():
    for closes in (
        [*QUIET, 102.3],
        1.003 ** np.arange(90),
        [100, 101, 150],
        [100] * 99 + [100.01],
        [100],
    ):
        assert not list(rare_moves(PriceSeries("KO", "XNYS", bars_of(closes), []), date.min))


def test_a_move_is_judged_by_the_days_before_it_alone():
    bars = random_walk(900, 3)
    bars.close[[300, 700, 703]] *= [1.1, 0.8, 0.93]
    series = PriceSeries("KO", "XNYS", bars, [])
    daily = [
        news
        for end in range(290, 900)
        for news in rare_moves(replace(series, bars=bars[: end + 1]), bars.date[end - 1].item())
    ]
    assert [one[:3] for one in daily] == [
        one[:3] for one in rare_moves(series, bars.date[289].item())
    ]
    assert len(daily) >= 4


def test_a_move_across_missing_days_is_named_as_such():
    bars = bars_of([*QUIET[:-2], 80, 80.2])
    series = PriceSeries("KO", "XNYS", bars[np.r_[:94, 98, 99]], [])
    (news,) = rare_moves(series, date(2024, 6, 1))
    assert (news.kind, news.date) == ("gap", THURSDAY)
    assert "gap of 4 trading days: 80 on 2024-06-27, -19.6% since 2024-06-20" in news.text
    (alert,) = moves_outside(series, date(2024, 6, 1), 95, {})
    assert "across a gap of 4 trading days" in alert.text


@pytest.mark.parametrize(
    ("day", "timing", "is_past", "moved_it"),
    [(FRIDAY, "before_open", True, True), (THURSDAY, "after_close", True, True),
     (FRIDAY, "after_close", False, False), (THURSDAY, "before_open", True, False)],
)  # fmt: skip
def test_a_report_is_past_once_the_price_has_met_it(day, timing, is_past, moved_it):
    series = ending_at(90, reports=[Report(day, timing)])
    assert [one.date for one in past_events(series, date(2024, 6, 1))] == [day] * is_past
    assert ("reported" in next(rare_moves(series, THURSDAY)).text) == moved_it


def test_the_published_range_comes_before_the_rules_and_a_dividend_leaves_none():
    wide = {THURSDAY: np.log(np.linspace(0.92, 1.08, 9)).tolist()}
    assert len(list(moves_outside(ending_at(95), THURSDAY, 95, {}))) == 1
    assert not list(moves_outside(ending_at(95), THURSDAY, 95, wide))
    (news,) = moves_outside(ending_at(95), THURSDAY, 80, wide)
    assert "fell 5.5% on 2024-06-28, outside its 80% range of -4.0% to +4.0%" in news.text
    assert not list(moves_outside(ending_at(95, Action(FRIDAY, "dividend", 5)), THURSDAY, 80, {}))


def test_the_library_briefs_on_a_frame():
    closes = {"KO": [*QUIET[:-3], 80, 80.5, 80], "PEP": QUIET}
    prices = pd.DataFrame(closes, pd.DatetimeIndex(bars_of(QUIET).date))
    reports = pd.DataFrame({"ticker": ["PEP", "KO"], "date": ["2024-07-02", "2024-08-01"]})
    assert tickcone.briefing(prices).empty
    news = tickcone.briefing(prices, "2024-06-25", reports)
    assert news[["ticker", "kind"]].values.tolist() == [["PEP", "report"], ["KO", "outside_band"]]
    assert news.text[1].startswith("KO fell 20.4% on 2024-06-26")
