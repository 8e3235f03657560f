from dataclasses import astuple

import numpy as np
import pytest
from sklearn.metrics import mean_pinball_loss

from tickcone.evaluation.record import record_scores, sums_of
from tickcone.evaluation.scoring import Losses, compare, pinball
from tickcone.models.distribution import AT_LEVELS, LEVELS, NORMAL


def days(count):
    return np.busday_offset("2020-01-06", np.arange(count))


def shared_overlapping_noise(rng, dates, tickers, horizon):
    """Standard normal, shaped (ticker, date): windows overlap, and tickers mostly move as one."""
    daily = 0.8 * rng.normal(size=dates + horizon) + 0.6 * rng.normal(
        size=(tickers, dates + horizon)
    )
    total = daily.cumsum(axis=1)
    return (total[:, horizon:] - total[:, :-horizon]) / np.sqrt(horizon)


def test_pinball_equals_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    outcome, quantiles = rng.normal(size=50), np.sort(rng.normal(size=(50, 9)))
    each = [
        mean_pinball_loss(outcome, q, alpha=a) for q, a in zip(quantiles.T, LEVELS, strict=True)
    ]
    assert pinball(outcome, quantiles).mean() == pytest.approx(np.mean(each))


@pytest.mark.parametrize(("dates", "horizon"), [(60, 1), (200, 10), (1500, 20)])
def test_luck_is_seldom_called_a_gain_or_a_loss(dates, horizon):
    rng, called = np.random.default_rng(0), 0
    for _ in range(300):
        noise = shared_overlapping_noise(rng, dates, 8, horizon)
        groups = [Losses(days(dates), 10 + row, np.full(dates, 10.0)) for row in noise]
        called += compare(groups, horizon).verdict != "no_better"
    assert 0.02 < called / 300 < 0.1


@pytest.mark.parametrize(("ratio", "verdict"), [(0.9, "better"), (1.1, "worse")])
def test_a_steady_difference_is_called(ratio, verdict):
    noise = shared_overlapping_noise(np.random.default_rng(0), 500, 1, 10)[0]
    found = compare([Losses(days(500), ratio * (10 + noise), np.full(500, 10.0))], 10)
    assert found.verdict == verdict
    assert found.interval[0] < ratio < found.interval[1]


def test_many_tickers_do_not_make_up_for_few_dates():
    found = compare([Losses(days(100), np.ones(100), np.full(100, 2.0))] * 500, 10)
    assert astuple(found) == (pytest.approx(0.5), None, "too_little_data")


def test_a_ticker_with_large_losses_counts_once():
    calm = Losses(days(60), np.full(60, 1.0), np.full(60, 2.0))
    wild = Losses(days(60), np.full(60, 2000.0), np.full(60, 1000.0))
    assert compare([calm, wild], 1).ratio == pytest.approx(1)


def scored(origins, horizon, outcome, *quantiles):
    return record_scores(
        origins, horizon, sums_of(np.ones(len(outcome), bool), outcome, *quantiles)
    )


@pytest.mark.parametrize("dates", [30, 400])
def test_the_record_s_coverage_interval_holds_the_true_share(dates):
    rng, held = np.random.default_rng(0), 0
    quantiles = np.tile(NORMAL[AT_LEVELS], (8 * dates, 1))
    for _ in range(100):
        outcome = shared_overlapping_noise(rng, dates, 8, 5).ravel()
        scores = scored(np.tile(days(dates), 8), 5, outcome, quantiles, 2 * quantiles)
        held += scores.cover80_interval[0] <= 0.8 <= scores.cover80_interval[1]
    assert held >= 90
    if dates == 400:
        assert np.ptp(scores.cover80_interval) < 0.15
        assert scores.verdict == "better"


def test_a_record_counts_the_outcomes_in_each_band():
    quantiles = np.tile(NORMAL[AT_LEVELS], (5, 1))
    scores = scored(days(5), 1, np.array([0, 1, -1.5, 1.8, 3]), quantiles, quantiles)
    assert astuple(scores)[:5] == (5, 0.2, 0.4, 0.6, 0.8)
    assert (scores.loss_vs_baseline, scores.verdict) == (1, "too_little_data")


def test_one_hit_is_no_certainty_and_an_empty_record_has_no_figures():
    one = scored(days(1), 10, np.zeros(1), NORMAL[AT_LEVELS][None], NORMAL[AT_LEVELS][None])
    assert one.cover80_interval[0] < 0.3
    none = scored(days(0), 10, np.zeros(0), np.zeros((0, 9)), np.zeros((0, 9)))
    assert astuple(none) == (0, *[None] * 8, "too_little_data")
