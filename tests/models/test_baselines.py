import numpy as np
import pytest
from arch import arch_model
from scipy import stats

from tests.models.histories import clustered, generated, with_columns
from tickcone.errors import BadInput
from tickcone.models.baselines import Ewma, FixedBand
from tickcone.models.distribution import LEVELS
from tickcone.models.garch import Garch
from tickcone.models.interface import FitOptions
from tickcone.models.market import market_of

NO_MARKET = market_of([])


@pytest.mark.parametrize("baseline", [FixedBand(), Ewma()])
def test_a_baseline_finds_the_true_bands_of_a_random_walk(baseline):
    horizons = [1, 10, 250]
    found = baseline.predict(generated(0, 4000), NO_MARKET, np.arange(1000, 4000), horizons)
    true = np.outer(0.02 * np.sqrt(horizons), stats.norm.ppf(LEVELS))
    np.testing.assert_allclose(found.mean(axis=0), true, rtol=0.04)


def test_ewma_follows_a_wild_spell_but_does_not_expect_it_to_last_a_year():
    history = generated(0, 1030, np.repeat([0.01, 0.05], [1000, 30]))
    day, year = Ewma().predict(history, NO_MARKET, np.array([1029]), [1, 250])[0, :, -1] / 1.96
    assert day > 0.035
    assert year / np.sqrt(250) < 0.025


def test_garch_forecasts_equal_those_of_arch():
    history = clustered(0, 1200)
    log_close = np.log(history.bars.close)
    percent = 100 * np.diff(log_close, prepend=log_close[0])
    fit = arch_model(percent, p=1, o=1, q=1, dist="t").fit(last_obs=1000, disp="off")
    spread = np.sqrt(fit.forecast(horizon=20, start=1000).variance.to_numpy().cumsum(axis=1))
    nu = fit.params["nu"]
    shape = stats.t.ppf(LEVELS, nu) * np.sqrt((nu - 2) / nu)
    expected = (fit.params["mu"] * np.arange(1, 21)[:, None] + spread[..., None] * shape) / 100

    garch = Garch.fit([history], history.bars.date[1000], FitOptions())

    found = garch.predict(history, NO_MARKET, np.arange(1000, 1200), range(1, 21))
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("history", [generated(0, 700), with_columns(generated(0, 900), close=5)])
def test_garch_refuses_short_or_flat_prices(history):
    with pytest.raises(BadInput, match="750 bars of moving prices"):
        Garch.fit([history], None, FitOptions())


@pytest.mark.parametrize("volatility", [1e-5, 1e-4, 1e-3])
def test_garch_finds_the_size_of_a_very_quiet_series(volatility):
    history = generated(0, 2000, volatility)
    garch = Garch.fit([history], None, FitOptions())
    bands = garch.predict(history, NO_MARKET, np.array([1999]), [1])[0, 0]
    assert bands[[0, -1]] == pytest.approx([-1.96 * volatility, 1.96 * volatility], rel=0.2)
