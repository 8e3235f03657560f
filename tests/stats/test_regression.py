import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.errors import BadInput
from tickcone.stats.descent import DescentOptions
from tickcone.stats.regression import regress
from tickcone.stats.scaling import Scaler

SCALES = [Scaler.minmax, Scaler.zscore]


def fit(data, scale=Scaler.minmax, **options):
    return regress(data, "abcdefg"[: data.shape[1]], scale, **options)


def sample(features, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(80, features))
    y = x @ rng.normal(size=features) + rng.normal(size=80) + 7
    return np.column_stack([(x + 3) * 10 ** rng.uniform(-6, 9, features), y])


def oracle_r2(x, y):
    x = StandardScaler().fit_transform(x)
    return LinearRegression().fit(x, y).score(x, y)


@given(st.integers(1, 6), st.integers(0, 999), st.sampled_from(SCALES))
def test_the_exact_fit_matches_scikit_learn_in_original_units(features, seed, scale):
    data = sample(features, seed)
    x, y, result = data[:, :-1], data[:, -1], fit(data, scale)
    assert result.r2 == pytest.approx(oracle_r2(x, y), abs=1e-12)
    np.testing.assert_allclose(x @ result.coefficients + result.intercept, result.fitted, atol=1e-9)
    assert result.mse == pytest.approx((1 - result.r2) * y.var())


@needs_vendor_data
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("symbol", MAIN_TICKERS)
def test_r2_on_real_prices_matches_scikit_learn(symbol, scale):
    bars = real_bars(symbol)
    x = np.column_stack([bars.date.astype(float), bars.open, bars.high, bars.low, bars.volume])
    on_all, on_date = np.column_stack([x, bars.close]), np.column_stack([x[:, 0], bars.close])
    assert fit(on_all, scale).r2 == pytest.approx(oracle_r2(x, bars.close), abs=1e-12)
    expected = oracle_r2(x[:, :1], bars.close)
    assert fit(on_date, scale).r2 == pytest.approx(expected, abs=1e-12)
    assert fit(on_date, scale, descent=DescentOptions(700)).r2 == pytest.approx(expected, abs=1e-9)


def test_descent_takes_the_textbook_steps():
    data = sample(2)
    x, y = data[:, :-1], data[:, -1]
    design = np.column_stack([np.ones(80), (x - x.min(axis=0)) / np.ptp(x, axis=0)])
    weights, losses = np.zeros(3), []
    for _ in range(25):
        weights -= 0.3 * design.T @ (design @ weights - y) / 80
        losses.append(np.sum((design @ weights - y) ** 2) / 160)
    run = fit(data, descent=DescentOptions(25, 0.3)).descent
    assert run.loss == pytest.approx(losses, rel=1e-12)
    assert not run.converged


def test_the_default_rate_descends_to_the_exact_answer():
    result = fit(sample(3), Scaler.zscore, descent=DescentOptions(700))
    assert result.descent.converged
    assert (np.diff(result.descent.loss) <= 0).all()
    assert result.coefficients == pytest.approx(fit(sample(3)).coefficients, rel=1e-9)


def test_regression_on_components_matches_scikit_learn():
    data = sample(4)
    x, y, result = data[:, :-1], data[:, -1], fit(data, components=2)
    scores = PCA(2).fit_transform(StandardScaler().fit_transform(x))
    expected = LinearRegression().fit(scores, y).predict(scores)
    np.testing.assert_allclose(x @ result.coefficients + result.intercept, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (sample(2)[:3], {}, "at least 4 rows"),
        (sample(2) * [1, 0, 1], {}, "b is constant"),
        (sample(2) * [1, 1, 0], {}, "c is constant"),
        (sample(2)[:, [0, 1, 0, 2]], {}, "c is collinear with a, b"),
        (sample(2)[:, [0, 1, 0, 2]], {"components": 3}, "components=2"),
        (sample(1), {"descent": DescentOptions(1, 2.0)}, "diverges .* rate below 1"),
    ],
)
def test_impossible_fits_are_refused(data, options, message):
    with pytest.raises(BadInput, match=message):
        fit(data, **options)
