from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from tests.generated import bars_of, trading_days
from tickcone.evaluation.scoring import covered, pinball
from tickcone.models.history import history_of
from tickcone.models.interface import FitOptions
from tickcone.models.lstm.model import PooledLstm
from tickcone.models.market import NO_MARKET
from tickcone.models.outlook import from_last_bar, odds_of
from tickcone.models.returns import outcomes
from tickcone.prices.reports import Report, distinct_reports, next_report
from tickcone.prices.series import PriceSeries

DAYS = trading_days(2000)  # to Friday 28 June 2024
ORIGINS = np.arange(1000, 1990)


def company(seed, jump=5.0, later=()):
    """It moves `jump` times as far on its report days, which come about every quarter."""
    rng = np.random.default_rng(seed)
    reported = np.arange(30, 1980, 63) + rng.integers(-6, 7, 31)
    sizes = np.where(np.isin(np.arange(2000), reported), jump, 1)
    bars = bars_of(100 * np.exp(rng.normal(0, 0.01 * sizes).cumsum()))
    reports = [Report(day, "before_open") for day in DAYS[reported].tolist()]
    return PriceSeries("ACME", "XNYS", bars, [], reports=[*reports, *later])


@pytest.fixture(scope="module")
def model():
    return PooledLstm.fit(
        [history_of(company(seed)) for seed in range(4)], DAYS[1000], FitOptions()
    )


def daily_variance(model, series, days=10):
    cone = from_last_bar(model, history_of(series), NO_MARKET, range(1, days + 1))
    return np.diff(cone.volatility[0] ** 2, prepend=0)


@pytest.mark.parametrize(
    ("day", "timing", "step"),
    [
        (date(2024, 7, 9), "before_open", 6),  # 4 July is a holiday.
        (date(2024, 7, 9), "after_close", 7),
        (date(2024, 7, 3), "after_close", 4),
        (date(2024, 7, 6), "after_close", 5),
        (date(2024, 6, 28), "after_close", 1),
        (date(2024, 8, 20), "before_open", 36),
    ],
)
def test_the_cone_steps_out_on_the_day_that_a_report_moves_the_price(model, day, timing, step):
    added = daily_variance(model, company(0, later=[Report(day, timing)]), 40)
    assert added.argmax() + 1 == step
    assert np.sort(added)[-1] > 5 * np.sort(added)[-2]


def test_a_report_of_unknown_timing_is_shared_by_two_days(model):
    series = company(0, later=[Report(date(2024, 7, 9))])
    added = daily_variance(
        model, replace(series, reports=[r._replace(timing=None) for r in series.reports])
    )
    assert added[5] == pytest.approx(added[6], rel=0.15)
    assert added[5] > 4 * added[4]


def test_the_rhythm_brings_a_report_each_quarter_after_the_last_known_one(model):
    added = daily_variance(model, company(0), 250)
    high = np.flatnonzero(added > 2 * np.median(added))
    assert (np.diff(high) > 30).sum() + 1 == 4


@pytest.mark.parametrize("jump", [1.0, 6.0])
def test_bands_hold_on_report_days_for_quiet_reporters_and_loud_ones(model, jump):
    held = []
    for seed in range(10, 30):
        history = history_of(company(seed, jump))
        origins = ORIGINS[history.schedule.met_by(history.sessions)[ORIGINS + 1] > 0]
        quantiles = model.predict(history, NO_MARKET, origins, [1])
        held += covered(outcomes(history.bars.close, origins, [1]), quantiles, 80)[:, 0].tolist()
    assert 0.74 < np.mean(held) < 0.93


def test_report_dates_gain_nothing_on_a_random_walk(model):
    losses = np.zeros(2)
    for seed in range(10, 16):
        series = company(seed, jump=1.0)
        outcome = outcomes(series.bars.close, ORIGINS, [1, 10])
        for told, one in enumerate([replace(series, reports=[]), series]):
            quantiles = model.predict(history_of(one), NO_MARKET, ORIGINS, [1, 10])
            losses[told] += pinball(outcome, quantiles).mean()
    assert losses[1] / losses[0] == pytest.approx(1, abs=0.005)


def test_a_date_is_known_28_days_before_it_and_no_sooner(model):
    series = company(0)
    first = series.reports[20].date
    moved = [
        r._replace(date=r.date + timedelta(9)) if r.date >= first else r for r in series.reports
    ]
    before, after = (
        model.predict(history_of(one), NO_MARKET, ORIGINS, [1, 22, 60, 250])
        for one in (series, replace(series, reports=moved))
    )
    same = (before == after).all(axis=(1, 2))
    assert DAYS[ORIGINS][same.argmin()] == DAYS[np.datetime64(first) - 28 <= DAYS][0]

    cut = np.datetime64(first)
    one, other = (
        PooledLstm.fit([history_of(s)], cut, FitOptions()).networks[0].gates
        for s in (series, replace(series, reports=moved))
    )
    np.testing.assert_array_equal(one, other)


def test_two_dates_for_one_report_count_once_and_the_confirmed_one_stays():
    sure, guess = Report(date(2024, 4, 23)), Report(date(2024, 4, 30), confirmed=False)
    assert distinct_reports([guess, sure, sure]) == [sure]


def test_dates_that_ended_long_ago_foretell_nothing(model):
    series = company(0)
    old = replace(series, reports=series.reports[:20])
    assert next_report(old.reports, old.last_date) is None
    assert daily_variance(model, old, 100).max() < 2 * daily_variance(model, old, 100).mean()


def quarters_later(count, first=date(2024, 7, 9)):
    return [Report(first + timedelta(91 * n), "before_open") for n in range(count)]


@pytest.mark.parametrize(
    "change",
    [
        lambda reports: [*reports, *quarters_later(12)],
        lambda reports: [*reports, Report(date(2035, 1, 21))],
        lambda reports: [*reports, quarters_later(4, reports[-1].date)[-1]],
        lambda reports: [*reports[:-3], *reports[-2:]],
    ],
    ids=["years of dates", "a typo", "one far date", "a missing date"],
)
def test_no_odd_date_takes_a_quarter_s_report_away(model, change):
    series = company(0)
    series = replace(series, reports=change(series.reports))
    added = daily_variance(model, series, 250)
    high = np.flatnonzero(added > 2 * np.median(added))
    assert (np.diff(high) > 30).sum() + 1 == 4
    assert next_report(series.reports, series.last_date).date < date(2024, 10, 1)


def test_an_estimate_that_has_just_passed_is_still_the_next_report():
    estimate = Report(date(2024, 6, 27), "before_open", confirmed=False)
    assert next_report([estimate], date(2024, 6, 28)) == estimate._replace(date=date(2024, 7, 1))
    assert next_report([estimate], date(2024, 7, 5)).source == "rhythm"


@pytest.mark.parametrize("factor", [0.9, 0.99, 0.9999, 1.02])
def test_a_report_in_the_window_makes_a_touch_likelier(model, factor):
    series = company(0, later=quarters_later(1))
    question = series, model, history_of(series), NO_MARKET, factor * series.bars.close[-1]
    before, on_the_day, later = (odds_of(*question, days).touch for days in (5, 6, 60))
    assert before <= on_the_day <= later
    assert 1 - on_the_day < 0.99 * (1 - before) or before > 0.98


def test_the_bands_alone_are_those_of_the_whole_distribution(model):
    question = history_of(company(0)), NO_MARKET, ORIGINS, [1, 7, 70]
    np.testing.assert_array_equal(model.predict(*question), model.distribution(*question).bands)
