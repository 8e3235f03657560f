from dataclasses import replace

import numpy as np
import pytest

from tests.generated import bars_of
from tests.models.histories import clustered, generated, scaled
from tickcone.models.centre import daily_drift
from tickcone.models.distribution import MEDIAN
from tickcone.models.history import history_of
from tickcone.models.interface import FitOptions
from tickcone.models.lstm.model import PooledLstm
from tickcone.models.market import market_of
from tickcone.models.ordinary import traded_days
from tickcone.models.outlook import odds_of
from tickcone.models.table import FALLBACK, MODELS
from tickcone.prices.series import PriceSeries

DAYS = np.arange(2500)


def history(log_prices, symbol="ACME"):
    return history_of(PriceSeries(symbol, "XNYS", bars_of(np.exp(log_prices)), []))


def walk(yearly_drift, volatility, seed=0):
    """It ends exactly where its drift takes it."""
    steps = np.random.default_rng(seed).normal(0, volatility, len(DAYS))
    return (steps - steps.mean() + yearly_drift / 252).cumsum()


def yearly(log_prices, symbol="ACME"):
    return 252 * daily_drift(history(log_prices, symbol))[-1]


@pytest.mark.parametrize("model", [m for m in MODELS.values() if m.learns_from == "pool"])
def test_the_median_is_the_same_among_winners_as_among_losers(model):
    own, medians = clustered(0, 1200), []
    for trend in (-0.003, 0.003):
        pool = [own, *(scaled(generated(s, 1200), np.exp(trend * DAYS[:1200])) for s in (1, 2, 3))]
        fitted = model.fit(pool, None, FitOptions())
        medians.append(fitted.predict(own, market_of(pool), np.array([1199]), [250])[0, 0, MEDIAN])
    assert medians[0] == pytest.approx(medians[1], abs=1e-12)


def test_a_record_counts_in_part_and_a_built_in_decay_nearly_in_full():
    assert 0.1 < yearly(walk(0.4, 0.02)) < 0.3
    assert yearly(walk(-1.5, 0.06)) < -1
    assert abs(yearly(walk(0.05, 0.006), "EURUSD=X")) < 0.01


def test_a_cash_fund_follows_its_present_rate():
    rate = np.where(DAYS < 2250, 0.001, 0.05) / 252
    noise = np.random.default_rng(0).normal(0, 5e-5, len(DAYS))
    assert yearly(rate.cumsum() + noise) == pytest.approx(0.05, abs=0.005)


def test_a_rally_is_not_taken_for_a_rate():
    rally = walk(0, 0.04) + 0.04 * (DAYS - 2460).clip(min=0)
    assert yearly(rally) < 0.2


@pytest.mark.parametrize(
    "level",
    [np.random.default_rng(0).normal(0, 0.002, len(DAYS)), 0.0002 * (DAYS % 21)],
    ids=["a peg", "a saw-tooth"],
)
def test_a_price_that_goes_nowhere_gets_no_drift_and_no_random_walk_s_cone(level):
    pool = [generated(seed, 1500) for seed in range(2)]
    model, own = PooledLstm.fit(pool, None, FitOptions()), history(level)
    day, quarter = model.predict(own, market_of([]), DAYS[-1:], [1, 60])[0]
    assert abs(quarter[MEDIAN]) < 0.001
    assert np.ptp(quarter) < 0.6 * np.sqrt(60) * np.ptp(day)


def test_a_crash_does_not_raise_the_median():
    calm = walk(0.1, 0.01)
    assert yearly(calm - 1.0 * (DAYS > 2496)) < yearly(calm) + 0.002


def test_weekly_prices_give_the_drift_that_daily_ones_do():
    daily = walk(-0.6, 0.03)
    filled = np.exp(daily[DAYS - (DAYS + 1) % 5 * (DAYS > 4)])
    weekly = replace(bars_of(filled), high=filled, low=filled, volume=0 * filled)
    traded, _ = traded_days(history_of(PriceSeries("ACME", "XNYS", weekly, [])))
    assert 252 * daily_drift(traded)[-1] == pytest.approx(yearly(daily), abs=0.1)


def test_the_fallback_has_the_default_model_s_median():
    own = history(walk(0.3, 0.02))
    lstm, question = (
        PooledLstm.fit([own], None, FitOptions()),
        (own, market_of([]), DAYS[-1:], [250]),
    )
    ours, fallback = (one.predict(*question)[0, 0, MEDIAN] for one in (lstm, FALLBACK))
    assert fallback == pytest.approx(ours, abs=1e-12)


def test_a_cash_fund_is_not_expected_to_touch_a_lower_price():
    log_prices = 0.05 / 252 * DAYS + np.random.default_rng(0).normal(0, 5e-5, len(DAYS))
    close = np.exp(log_prices)
    series = PriceSeries("CASH", "XNYS", replace(bars_of(close), high=close, low=close), [])
    model = PooledLstm.fit([generated(0, 1500)], None, FitOptions())
    odds = odds_of(series, model, history_of(series), market_of([]), 0.999 * close[-1], 250)
    assert odds.touch < 0.02
