import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.models.histories import (
    MIDNIGHT,
    NEW_YORK,
    ZURICH,
    clustered,
    clustered_volatility,
    dated,
    every_origin,
    generated,
    scaled,
    with_columns,
)
from tickcone.errors import BadInput
from tickcone.evaluation.scoring import covered
from tickcone.models.baselines import Ewma, FixedBand
from tickcone.models.distribution import MEDIAN
from tickcone.models.interface import FitOptions
from tickcone.models.lstm.examples import examples_of
from tickcone.models.lstm.model import PooledLstm
from tickcone.models.market import market_of
from tickcone.models.returns import outcomes

pytestmark = pytest.mark.filterwarnings("error")

POOL = [clustered(i, 900, closes_at=at) for i, at in enumerate([ZURICH, NEW_YORK, MIDNIGHT])]
MARKET = market_of(POOL)
ALL_DAYS = range(1, 251)


@pytest.fixture(scope="module")
def model():
    return PooledLstm.fit(POOL, None, FitOptions(0))


def same_weights(one, other):
    return all(np.array_equal(a, other.to_arrays()[name]) for name, a in one.to_arrays().items())


def test_a_seed_gives_the_same_model_twice(model):
    assert same_weights(model, PooledLstm.fit(POOL, None, FitOptions(0)))
    assert not same_weights(model, PooledLstm.fit(POOL, None, FitOptions(1)))


def test_a_stored_model_forecasts_as_before(model, tmp_path):
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        restored = PooledLstm.from_arrays(dict(arrays))
    question = POOL[0], MARKET, np.array([500]), [1, 250]
    for copy in (restored, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(*question), model.predict(*question))


def test_training_sees_nothing_of_the_validation_prices():
    cut = POOL[0].bars.date[500]
    rewritten = [scaled(history, np.where(history.bars.date < cut, 1, 100)) for history in POOL]
    assert same_weights(
        PooledLstm.fit(POOL, cut, FitOptions(0)), PooledLstm.fit(rewritten, cut, FitOptions(0))
    )


@pytest.mark.parametrize("exchange", range(3))
def test_rewriting_prices_after_a_moment_changes_no_forecast_made_by_then(model, exchange):
    moment, rng = POOL[exchange].closed_at[600], np.random.default_rng(0)
    rewritten = [
        scaled(history, np.where(history.closed_at > moment, rng.uniform(2, 9, 900), 1))
        for history in POOL
    ]
    for old, new in zip(POOL, rewritten, strict=True):
        origins = every_origin(old)
        before = model.predict(old, MARKET, origins, [1, 10, 250])
        after = model.predict(new, market_of(rewritten), origins, [1, 10, 250])
        unchanged = (before == after).all(axis=(1, 2))
        np.testing.assert_array_equal(unchanged, old.closed_at[origins] <= moment)


@pytest.mark.parametrize("origin", [59, 63, 64, 79, 80, 1333, 2398])
def test_a_live_forecast_equals_the_backtest_s(model, origin):
    outsider = clustered(9, 2400)
    backtest = model.predict(outsider, MARKET, every_origin(outsider), [1, 7, 20])[origin - 59]
    tomorrow = outsider.bars.date[origin + 1]
    market = market_of([history.before(tomorrow) for history in POOL])
    live = model.predict(outsider.before(tomorrow), market, np.array([origin]), range(1, 21))[0]
    np.testing.assert_allclose(live[[0, 6, 19]], backtest, rtol=1e-9, atol=1e-12)


def test_the_price_s_unit_does_not_matter(model):
    question = MARKET, every_origin(POOL[1]), [10]
    in_cents = model.predict(scaled(POOL[1], 100), *question)
    np.testing.assert_allclose(in_cents, model.predict(POOL[1], *question), atol=1e-5)


def test_bands_widen_smoothly_up_to_250_days(model):
    quantiles = model.predict(POOL[1], MARKET, every_origin(POOL[1])[::7], ALL_DAYS)
    reach = np.delete(np.abs(quantiles - quantiles[..., MEDIAN, None]), MEDIAN, axis=-1)
    growth = np.diff(np.log(reach), axis=1) / np.diff(np.log(ALL_DAYS))[:, None]
    assert 0 < growth.min() < growth.max() < 1.2  # a random walk's is ½


def test_bands_hold_in_calm_and_in_wild_spells_and_far_ahead():
    pool = [clustered(seed, 5000) for seed in range(8)]
    model, market = PooledLstm.fit(pool, pool[0].bars.date[2500], FitOptions(0)), market_of(pool)
    origins, horizons = np.arange(2500, 4750), [1, 10, 60, 250]
    quantiles = np.vstack([model.predict(h, market, origins, horizons) for h in pool])
    outcome = np.vstack([outcomes(h.bars.close, origins, horizons) for h in pool])
    spell = np.hstack([clustered_volatility(seed, 5000)[origins - 20] for seed in range(8)])

    held = covered(outcome, quantiles, 80)

    for rows in (spell < 0.013, spell > 0.03):
        np.testing.assert_allclose(held[rows, :2].mean(axis=0), 0.8, atol=0.035)
    np.testing.assert_allclose(held.mean(axis=0), 0.8, atol=0.06)
    np.testing.assert_allclose(covered(outcome, quantiles, 95).mean(axis=0), 0.95, atol=0.035)


def test_highs_and_lows_steady_the_target_and_leave_its_level():
    full = generated(0, 3000)
    closes = with_columns(full, open=np.nan, high=np.nan, low=np.nan)
    steady, plain = (examples_of([one], MARKET).realised[100:-1, 0] for one in (full, closes))
    assert steady.mean() == pytest.approx(plain.mean(), rel=0.01)
    assert steady.std() < 0.8 * plain.std()


def awkward_histories():
    sound, rng = generated(5, 400), np.random.default_rng(0)
    bars, junk = sound.bars, [np.nan, 0, -1, 1e-300, 1e300, np.inf, 100]
    others = ("open", "high", "low", "volume")
    long_gap = np.where(np.arange(400) > 200, 900_000, 0)
    return {
        "close only": with_columns(sound, **dict.fromkeys(others, np.nan)),
        "zeros": with_columns(sound, **dict.fromkeys(others, 0)),
        "high under low": with_columns(sound, high=bars.low, low=bars.high),
        "junk": with_columns(sound, **{name: rng.choice(junk, 400) for name in others}),
        "flat": with_columns(sound, open=5, high=5, low=5, close=5),
        "flat, then moving": with_columns(sound, close=np.append([100] * 300, bars.close[300:])),
        "absurd closes": with_columns(sound, close=rng.choice([1e-300, 1, 1e300], 400)),
        "a gap of ages": dated(replace(bars, date=bars.date + long_gap)),
        "monthly": dated(replace(bars, date=bars.date[0] + 30 * np.arange(400))),
    }


@pytest.mark.parametrize("name", awkward_histories())
def test_awkward_bars_still_give_finite_ordered_bands(model, name):
    history = awkward_histories()[name]
    for forecaster in (model, PooledLstm.fit([history], None, FitOptions(0)), Ewma(), FixedBand()):
        quantiles = forecaster.predict(
            history, market_of([history]), every_origin(history), [1, 250]
        )
        assert (np.abs(quantiles) < 100).all()
        assert (np.diff(quantiles) > 0).all()


def test_a_model_trained_on_full_bars_serves_closes_alone(model):
    full = clustered(7, 2000)
    closes = with_columns(full, open=np.nan, high=np.nan, low=np.nan, volume=np.nan)
    origins = every_origin(full)[:-1]
    quantiles = model.predict(closes, MARKET, origins, [1])
    held = covered(outcomes(full.bars.close, origins, [1]), quantiles, 80)
    assert held.mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("pool", [[], [generated(0, 100)], [generated(0, 900, start="2020-01-06")]])
def test_too_little_history_is_refused(pool):
    with pytest.raises(BadInput, match="longer history"):
        PooledLstm.fit(pool, np.datetime64("2019-01-01"), FitOptions(0))
