import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickcone.stats.algebra.householder import qr, reflect, tridiagonalise


@given(st.integers(1, 110), st.integers(0, 30), st.integers(0, 999))
def test_qr_rebuilds_badly_scaled_zero_and_repeated_columns(columns, extra_rows, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(columns + extra_rows, columns))[
        :, rng.integers(columns, size=columns)
    ]
    sizes = 10.0 ** rng.integers(-200, 200, columns)
    matrix[:, rng.random(columns) < 0.1] = 0
    q, r = qr(matrix * sizes)
    np.testing.assert_allclose(q.T @ q, np.eye(columns), atol=1e-13)
    np.testing.assert_allclose(q @ (r / sizes), matrix, atol=1e-12)
    assert not np.tril(r, -1).any()


@pytest.mark.parametrize("size", [1, 2, 3, 48, 49, 50, 120])
def test_tridiagonalising_is_a_similarity(size):
    half = np.random.default_rng(size).normal(size=(size, size))
    diagonal, off_diagonal, reflectors = tridiagonalise(half + half.T)
    q = np.eye(size)
    reflect(reflectors[::-1], q)
    tridiagonal = np.diag(diagonal) + np.diag(off_diagonal, 1) + np.diag(off_diagonal, -1)
    np.testing.assert_allclose(q @ tridiagonal @ q.T, half + half.T, atol=1e-12)
