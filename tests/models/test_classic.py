import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.stats.test_price_equation import simulated
from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.errors import BadInput
from tickcone.models.classic.model import ClassicLstm, point_loss
from tickcone.models.history import History
from tickcone.models.interface import FitOptions

STRONG = {"noise": 0.05, "start_price": 500, "business_cycle": 120, "weights": {"growth": 0.5}}


def fit_classic(history, until, *options):
    return ClassicLstm.fit([history], until, FitOptions(*options))


def history_of(bars, factors=None):
    return History(bars, bars.date.astype("datetime64[m]"), factors, trading_days=bars.date)


def simulated_history(days, **constants):
    run = simulated(days, 1, **constants)
    return history_of(run.bars, run.factors[:, [0, 3, 4, 5]])


def with_close(history, close):
    return replace(history, bars=replace(history.bars, close=close))


def next_day_scores(history, loss="mse"):
    """On the last quarter of the bars: MAE over the last price's, and the 80% band's share."""
    close, split = history.bars.close, len(history.bars) * 3 // 4
    model = fit_classic(history, history.bars.date[split], 0, loss)
    quantiles = model.predict(history, None, np.arange(split, len(close) - 1), [1])[:, 0].T
    moves = np.diff(np.log(close[split:]))
    held = (quantiles[2] < moves) & (moves < quantiles[6])
    return np.abs(moves - quantiles[4]).mean() / np.abs(moves).mean(), held.mean()


@needs_vendor_data
@pytest.mark.parametrize("symbol", MAIN_TICKERS)
def test_on_real_prices_it_is_level_with_the_last_price(symbol):
    ratio, held = next_day_scores(history_of(real_bars(symbol)))
    assert 0.95 < ratio < 1.05
    assert 0.7 < held < 0.9


@pytest.mark.parametrize("loss", ["mse", "mae"])
def test_it_learns_strong_factors(loss):
    assert next_day_scores(simulated_history(1500, growth_noise=0.1, **STRONG), loss)[0] < 0.3


def test_it_finds_nothing_in_a_random_walk_and_learns_from_a_factor_that_foretells_it():
    steps = 0.01 * np.random.default_rng(0).normal(size=1500)
    walk = with_close(history_of(simulated(1500).bars), 100 * np.exp(steps.cumsum()))
    factors = np.full((1500, 4), np.nan)
    factors[200:-1, 3] = steps[201:]
    assert 0.98 < next_day_scores(walk)[0] < 1.05
    assert next_day_scores(replace(walk, factors=factors))[0] < 0.6


def test_later_bars_change_neither_the_weights_nor_earlier_forecasts():
    history, later = simulated_history(400), np.where(np.arange(400) < 300, 1, 100)
    altered = with_close(history, history.bars.close * later)
    altered = replace(altered, factors=history.factors * later[:, None])
    models = [fit_classic(each, history.bars.date[300], 7) for each in (history, altered)]
    np.testing.assert_equal(models[0].to_arrays(), models[1].to_arrays())
    origins = np.array([59, 299])
    np.testing.assert_equal(
        *(models[0].predict(each, None, origins, [1, 30]) for each in (history, altered))
    )


@pytest.mark.parametrize(
    "close",
    [np.full(300, 5.0), np.repeat([1e-4, 1e4, 1e-4], 100), np.geomspace(1e6, 1e-6, 300)],
    ids=["still", "jumps", "collapse"],
)
def test_bands_are_finite_ordered_and_widening_on_odd_prices(close):
    history = with_close(simulated_history(300), close)
    model = fit_classic(history, None, 0)
    quantiles = model.predict(history, None, np.arange(59, 300, 20), range(1, 251))
    assert np.isfinite(quantiles).all()
    assert (np.diff(quantiles) >= 0).all()
    assert (np.diff(np.ptp(quantiles, axis=2)) > -1e-12).all()


def test_a_learnt_trend_does_not_run_away():
    history = simulated_history(1500, noise=0.05, weights={"earnings": 0.5})
    median = fit_classic(history, None, 0).predict(history, None, np.arange(1400, 1500), [250])
    assert np.abs(median[..., 4]).max() < 0.3


def test_a_stored_or_pickled_model_forecasts_the_same():
    history = simulated_history(120)
    model, request = fit_classic(history, None, 0), (history, None, np.array([119]), [1, 250])
    for copy in (ClassicLstm.from_arrays(model.to_arrays()), pickle.loads(pickle.dumps(model))):
        np.testing.assert_equal(copy.predict(*request), model.predict(*request))


@pytest.mark.parametrize("loss", ["mse", "mae"])
def test_the_loss_gradient_matches_finite_differences(loss):
    errors = np.random.default_rng(0).normal(size=6)
    slopes = [
        (point_loss(errors + step, loss)[0] - point_loss(errors - step, loss)[0]) / 2e-6
        for step in 1e-6 * np.eye(6)
    ]
    assert point_loss(errors, loss)[1] == pytest.approx(slopes, abs=1e-8)


def test_too_few_bars_are_refused():
    with pytest.raises(BadInput, match="needs 120 bars"):
        fit_classic(simulated_history(119), None, 0)
