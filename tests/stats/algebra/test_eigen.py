import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickcone.stats.algebra.eigen import symmetric_eigen

SPECTRA = {
    "spread": lambda rng, size: rng.normal(size=size),
    "repeated and zero": lambda rng, size: rng.integers(3, size=size),
    "graded": lambda rng, size: 10 ** rng.uniform(-30, 0, size),
    "a rounding apart": lambda rng, size: 1 + np.arange(size) * 10 ** rng.uniform(-16, -12),
}


def assert_matches_lapack(matrix, count):
    values, vectors = symmetric_eigen(matrix, count)
    true_values, true_vectors = (part[..., ::-1] for part in np.linalg.eigh(matrix))
    unit = np.abs(true_values).max() or 1
    np.testing.assert_allclose(values / unit, true_values / unit, atol=1e-13)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-13)
    assert np.abs(matrix @ vectors - vectors * values[:count]).max() < 1e-12 * unit
    # Only subspaces that a gap sets apart are determined.
    for kept in 1 + np.flatnonzero(-np.diff(true_values)[:count] > 1e-4 * unit):
        ours, theirs = vectors[:, :kept], true_vectors[:, :kept]
        np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-10)


@pytest.mark.parametrize("spectrum", SPECTRA)
@given(size=st.integers(1, 60), seed=st.integers(0, 999), badly_scaled=st.booleans())
def test_eigenpairs_match_lapack(spectrum, size, seed, badly_scaled):
    rng = np.random.default_rng(seed)
    basis = np.linalg.qr(rng.normal(size=(size, size))).Q
    if badly_scaled:
        basis *= 10 ** rng.uniform(-40, 40, (size, 1))
    matrix = basis * SPECTRA[spectrum](rng, size) @ basis.T
    assert_matches_lapack((matrix + matrix.T) / 2, int(rng.integers(1, size + 1)))


@pytest.mark.parametrize(
    "matrix",
    [
        np.zeros((4, 4)),
        np.eye(5),
        np.ones((7, 7)),
        np.diag([1.0, 3, 0, 3, 1]),
        np.eye(6)[::-1],
        np.kron(np.eye(3), [[0.0, 1], [1, 0]]),
        np.diag(np.abs(np.arange(-10.0, 11))) + np.eye(21, k=1) + np.eye(21, k=-1),
    ],
    ids=["zero", "identity", "rank one", "diagonal", "exchange", "blocks", "Wilkinson"],
)
def test_matrices_that_split_or_stall_match_lapack(matrix):
    assert_matches_lapack(matrix, len(matrix))


def test_five_hundred_variables_match_lapack():
    rng = np.random.default_rng(0)
    assert_matches_lapack(np.corrcoef(rng.normal(size=(500, 750)) + rng.normal(size=750)), 10)
