import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.errors import BadInput
from tickcone.stats.pca import portfolio_risk, principal_components


def assert_matches_lapack(data, count):
    pca = principal_components(data, [], count)
    correlation = np.atleast_2d(np.corrcoef(data.T))
    values, vectors = (part[..., ::-1] for part in np.linalg.eigh(correlation))
    np.testing.assert_allclose(pca.eigenvalues, values[:count], atol=1e-10)
    np.testing.assert_allclose(pca.scores.var(axis=0, ddof=1), values[:count], atol=1e-10)
    np.testing.assert_allclose(pca.loadings.T @ pca.loadings, np.eye(count), atol=1e-10)
    np.testing.assert_allclose(
        correlation @ pca.loadings, pca.loadings * values[:count], atol=1e-10
    )
    for kept in 1 + np.flatnonzero(-np.diff(values)[:count] > 1e-5):
        ours, theirs = pca.loadings[:, :kept], vectors[:, :kept]
        np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-10)
    assert (pca.loadings.max(axis=0) >= -pca.loadings.min(axis=0)).all()


@given(st.integers(3, 40), st.integers(1, 40), st.integers(0, 999))
def test_tall_wide_repeated_and_badly_scaled_data_match_lapack(rows, variables, seed):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(rows, variables))[:, rng.integers(variables, size=variables)]
    assert_matches_lapack((data + 5) * 10 ** rng.uniform(-50, 50, variables), min(rows, variables))


@needs_vendor_data
@pytest.mark.parametrize("symbol", MAIN_TICKERS)
def test_real_columns_match_lapack(symbol):
    bars = real_bars(symbol)
    assert_matches_lapack(np.column_stack([bars.date.astype(float), bars.values().T]), 6)


def test_risk_shares_are_the_portfolios_squared_correlations_with_the_scores():
    rng = np.random.default_rng(0)
    returns, weights = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4)), rng.normal(size=4)
    pca = principal_components(returns, [], 4)
    volatility, shares = portfolio_risk(pca, returns @ weights, weights)
    assert volatility == pytest.approx(np.sqrt(weights @ np.cov(returns.T) @ weights))
    assert shares == pytest.approx(np.corrcoef(returns @ weights, pca.scores.T)[0, 1:] ** 2)
    assert shares.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("data", "count", "message"),
    [
        ([[1, 2], [2, 1]], 1, "at least 3 rows"),
        ([[1, 2], [2, 1], [4, 4]], 3, "components=2"),
        ([[1, 0.1], [2, 0.1], [4, 0.1]], 1, "b is constant"),
    ],
)
def test_impossible_requests_are_refused(data, count, message):
    with pytest.raises(BadInput, match=message):
        principal_components(np.array(data, float), ["a", "b"], count)
