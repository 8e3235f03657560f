"""Eigenpairs of a symmetric matrix: tridiagonalise, shifted QR steps, then inverse iteration."""

import math

import numpy as np

from tickcone.arrays import Matrix, Vector
from tickcone.stats.algebra.householder import qr, reflect, tridiagonalise

EPSILON = float(np.finfo(np.float64).eps)
INVERSE_ITERATIONS = 3


def symmetric_eigen(
    symmetric: Matrix, count: int, *, overwrite: bool = False
) -> tuple[Vector, Matrix]:
    """Every eigenvalue, largest first, and unit eigenvectors for the first `count` as columns."""
    unit = float(max(symmetric.max(), -symmetric.min())) or 1.0
    scaled = np.divide(symmetric, unit, out=symmetric if overwrite else None)
    diagonal, off_diagonal, reflectors = tridiagonalise(scaled, overwrite=True)
    values = _eigenvalues(diagonal, off_diagonal)
    vectors = _eigenvectors(diagonal, off_diagonal, values, count)
    reflect(reflectors[::-1], vectors)
    return values * unit, vectors


def _eigenvalues(diagonal: Vector, off_diagonal: Vector) -> Vector:
    """QR steps until the last off-diagonal entry is negligible, which frees one eigenvalue."""
    # The steps are sequential, and Python's floats do those several times faster than NumPy's.
    d, squares, values = diagonal.tolist(), (off_diagonal**2).tolist(), []
    while squares:
        if squares[-1] <= EPSILON**2:
            values.append(d.pop())
            squares.pop()
        else:
            d, squares = _qr_step(d, squares)
    return -np.sort(-np.array(values + d))


def _qr_step(d: list[float], squares: list[float]) -> tuple[list[float], list[float]]:
    """T − μI = QR, then T ← RQ + μI, with Wilkinson's shift μ.

    This is Pal, Walker and Kahan's form, on squared off-diagonals, sines and cosines, which needs
    no square roots.
    """
    half_gap = (d[-2] - d[-1]) / 2
    root = math.sqrt(half_gap**2 + squares[-1])
    shift = d[-1] - squares[-1] / (half_gap + math.copysign(root, half_gap))
    new_d, new_squares = [], []
    cos2, sin2, gamma = 1.0, 0.0, d[0] - shift
    pivot2 = gamma * gamma
    for below, square in zip(d[1:], squares, strict=True):
        if square < 1e-60:  # T splits here; going on from a fresh start avoids 0/0
            new_squares += [sin2 * pivot2]
            new_d += [gamma + shift]
            cos2, sin2, gamma = 1.0, 0.0, below - shift
            pivot2 = gamma * gamma
            continue
        length2 = pivot2 + square
        new_squares.append(sin2 * length2)
        earlier_cos2, earlier_gamma = cos2, gamma
        cos2, sin2 = pivot2 / length2, square / length2
        gamma = cos2 * (below - shift) - sin2 * gamma
        new_d.append(earlier_gamma + below - gamma)
        pivot2 = gamma * gamma / cos2 if cos2 > 1e-200 else earlier_cos2 * square
    return [*new_d, gamma + shift], [*new_squares[1:], sin2 * pivot2]


def _eigenvectors(diagonal: Vector, off_diagonal: Vector, values: Vector, count: int) -> Matrix:
    """Solving (T − λI)·x = b magnifies b's part along λ's eigenvector by about 1/ε."""
    rounding = EPSILON * max(1.0, float(np.abs(values).max()))
    # Just beside a repeated eigenvalue its whole eigenspace grows evenly, and QR picks a basis.
    shifted = _ShiftedSystems(diagonal, off_diagonal, values[:count] + 16 * rounding, rounding)
    # Any start that is not special will do; a fixed one makes the answer repeatable.
    vectors = np.random.default_rng(0).standard_normal((len(diagonal), count))
    for _ in range(INVERSE_ITERATIONS):
        vectors, _ = qr(shifted.solve(vectors))
    return vectors


class _ShiftedSystems:
    """T − μI for many μ at once, each made triangular by plane rotations."""

    def __init__(self, diagonal: Vector, off_diagonal: Vector, shifts: Vector, tiny: float) -> None:
        shifted = diagonal[:, None] - shifts
        off = [value or tiny * EPSILON for value in off_diagonal.tolist()] + [0.0]
        self._rotations, self._rows = [], []
        pivot, beside = shifted[0], off[0]
        for i, below in enumerate(shifted[1:]):
            length = np.hypot(pivot, off[i])
            cos, sin = pivot / length, off[i] / length
            self._rotations.append((cos, sin))
            self._rows.append(
                (np.maximum(length, tiny), cos * beside + sin * below, sin * off[i + 1])
            )
            pivot, beside = cos * below - sin * beside, cos * off[i + 1]
        self._last_pivot = np.copysign(np.maximum(np.abs(pivot), tiny), pivot)

    def solve(self, right: Matrix) -> Matrix:
        rotated, carried = [], right[0]
        for (cos, sin), below in zip(self._rotations, right[1:], strict=True):
            rotated.append(cos * carried + sin * below)
            carried = cos * below - sin * carried
        x = [np.zeros_like(carried), carried / self._last_pivot]
        for (pivot, first, second), value in zip(self._rows[::-1], rotated[::-1], strict=True):
            x.append((value - first * x[-1] - second * x[-2]) / pivot)
        return np.array(x[:0:-1])
