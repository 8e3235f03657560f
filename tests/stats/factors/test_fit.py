import numpy as np
import pytest
from statsmodels.api import OLS

from tests.stats.test_price_equation import simulated
from tickcone.errors import BadInput
from tickcone.stats.equation_parameters import EquationWeights
from tickcone.stats.factors.fit import fit_factors
from tickcone.stats.factors.technical import VOLATILITY_WINDOW, momentum_and_volatility
from tickcone.stats.price_equation import FACTORS

TRUE_WEIGHTS = np.array([getattr(EquationWeights(), name) for name in FACTORS])


def inputs(days=1500, seed=0, **constants):
    run = simulated(days, seed, **constants)
    return run.bars.date[1:], np.diff(run.bars.close), run.factors[1:].copy()


def test_true_weights_lie_within_two_standard_errors_on_19_seeds_in_20():
    fits = [fit_factors(*inputs(2500, seed)) for seed in range(150)]
    misses = np.array([(fit.weights - TRUE_WEIGHTS) / fit.standard_errors for fit in fits])
    assert (np.mean(np.abs(misses) < 1.96, axis=0) > 0.89).all()
    assert misses.std(axis=0) == pytest.approx(np.ones(8), abs=0.2)


def test_without_noise_the_weights_are_exact():
    fit = fit_factors(*inputs(noise=0))
    assert fit.weights == pytest.approx(TRUE_WEIGHTS, rel=1e-9)
    np.testing.assert_allclose(fit.contributions[:, 3], 0, atol=1e-9)


def test_weights_and_errors_match_statsmodels():
    dates, change, factors = inputs()
    fit, expected = fit_factors(dates, change, factors), OLS(change, factors).fit(cov_type="HC1")
    assert fit.weights == pytest.approx(expected.params, rel=1e-9)
    assert fit.standard_errors == pytest.approx(expected.bse, rel=1e-9)


def test_chance_r2_is_the_mean_r2_under_random_signs_when_a_few_days_are_wild():
    dates, change, factors = inputs(500)
    change[200:220] *= 30
    factors[200:220, 6:] *= 30
    signs = np.random.default_rng(0).choice([-1, 1], (300, len(change)))
    shuffled = np.mean([fit_factors(dates, change * sign, factors).r2 for sign in signs])
    assert shuffled > 3 * 8 / len(change)
    assert fit_factors(dates, change, factors).chance_r2 == pytest.approx(shuffled, rel=0.15)


def test_terms_sum_to_the_quarters_move_even_where_a_factor_starts_late():
    dates, change, factors = inputs()
    factors[:400, 3] = np.nan
    fit, quarter = fit_factors(dates, change, factors), dates.astype("M8[M]").astype(int) // 3
    assert fit.days[0] == dates[400]
    moves = [change[quarter == each].sum() for each in np.unique(quarter[400:])]
    assert fit.contributions.sum(axis=1) == pytest.approx(moves, abs=1e-10)
    parts = factors[quarter == quarter[-1]].sum(axis=0) * fit.weights
    assert fit.contributions[-1, :3] == pytest.approx(np.add.reduceat(parts, [0, 3, 6]))


def test_a_scarce_or_collinear_factor_is_left_out_and_costs_no_days():
    dates, change, factors = inputs()
    factors[:-100, 5], factors[:, 2] = np.nan, 2 * factors[:, 0]
    fit = fit_factors(dates, change, factors)
    assert (fit.used, len(fit.days)) == ([0, 1, 3, 4, 6, 7], len(dates))
    assert "known on 100" in fit.left_out[5]
    assert "collinear" in fit.left_out[2]


def test_too_few_days_or_a_still_price_are_refused():
    with pytest.raises(BadInput, match="needs 30"):
        fit_factors(*inputs(25))
    dates, change, factors = inputs()
    with pytest.raises(BadInput, match="constant"):
        fit_factors(dates, 0 * change, factors)


def test_real_tickers_get_the_simulators_momentum_and_volatility():
    run = simulated(100)
    technical = np.column_stack(momentum_and_volatility(run.bars.close[:-1]))
    np.testing.assert_allclose(technical, run.factors[VOLATILITY_WINDOW:, 6:], atol=1e-12)


def test_a_terms_standard_error_is_that_of_its_sum_of_weights():
    dates, change, factors = inputs()
    last = dates.astype("M8[M]").astype(int) // 3 == dates[-1].astype("M8[M]").astype(int) // 3
    macro = factors[last].sum(axis=0) * (np.arange(8) < 3)
    expected = OLS(change, factors).fit(cov_type="HC1").t_test(macro).sd.item()
    assert fit_factors(dates, change, factors).contribution_errors[-1, 0] == pytest.approx(expected)


def test_factors_that_stand_in_for_each_other_support_no_split():
    dates, _, factors = inputs(500)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        change = rng.normal(size=len(dates))
        # A rate and earnings that hardly move are both little more than a constant.
        factors[:, 2:4] = [5, 6] + 1e-5 * rng.normal(size=(len(dates), 2)).cumsum(axis=0)
        fit = fit_factors(dates, change, factors)
        assert np.abs(fit.contributions).max() > 20 * np.sqrt(63)
        assert not fit.supported.any()
    assert fit_factors(*inputs(500, noise=0.1)).supported.all()


def test_noise_beats_chance_one_time_in_twenty_and_the_equation_does():
    dates, change, factors = inputs(1000)
    signs = np.random.default_rng(0).choice([-1, 1], (300, len(change)))
    wild = change * np.geomspace(1, 30, len(change))
    passed = [fit_factors(dates, wild * sign, factors).beats_chance for sign in signs]
    assert 0.02 < np.mean(passed) < 0.08
    assert fit_factors(*inputs(2500)).beats_chance
