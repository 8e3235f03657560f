"""Householder reflections H = I − v·vᵀ with |v|² = 2, and the QR factorisation built on them."""

import math

import numpy as np

from tickcone.arrays import Matrix, Vector

BLOCK = 48
_ROWS_AT_ONCE = 256  # so that no product is as large as the matrix


def reflector(x: Vector) -> tuple[Vector, float]:
    """v and r such that H·x = (r, 0, …, 0). A zero x gives a zero v, so H = I."""
    largest = float(np.abs(x).max())
    if largest == 0:
        return np.zeros_like(x), 0.0
    v = x / largest  # so that squares neither overflow nor vanish
    # Taking the sign of x₀ makes the next line a sum, never a cancelling difference.
    length = math.copysign(math.sqrt(v @ v), v[0])
    v[0] += length
    v /= math.sqrt(length * v[0])
    return v, -length * largest


def reflect(reflectors: Matrix, target: Matrix) -> None:
    """Applies each row of `reflectors` in turn to the columns of `target`, in place.

    A block of them takes two matrix products: each one's dot products with the target are
    corrected for those that come before it.
    """
    for start in range(0, len(reflectors), BLOCK):
        block = np.ascontiguousarray(reflectors[start : start + BLOCK])
        overlaps, dots = block @ block.T, block @ target
        for j in range(1, len(block)):
            dots[j] -= overlaps[j, :j] @ dots[:j]
        target -= block.T @ dots


def qr(matrix: Matrix) -> tuple[Matrix, Matrix]:
    """Q with orthonormal columns and a square upper-triangular R, for rows ≥ columns."""
    rows, columns = matrix.shape
    work, reflectors = matrix.astype(np.float64), np.zeros((columns, rows))
    _triangularise(work, reflectors)
    q = np.eye(rows, columns)
    reflect(reflectors[::-1], q)
    return q, np.triu(work[:columns])


def _triangularise(work: Matrix, reflectors: Matrix) -> None:
    """By halves, so that nearly all the arithmetic is in matrix products."""
    half = len(reflectors) // 2
    if half == 0:
        reflectors[0], work[0, 0] = reflector(work[:, 0])
        return
    _triangularise(work[:, :half], reflectors[:half])
    reflect(reflectors[:half], work[:, half:])
    _triangularise(work[half:, half:], reflectors[half:, half:])


def tridiagonalise(symmetric: Matrix, *, overwrite: bool = False) -> tuple[Vector, Vector, Matrix]:
    """The diagonal and off-diagonal of T = Qᵀ·A·Q, and the reflectors whose product is Q.

    Each reflection is A ← A − v·wᵀ − w·vᵀ. A block of these is kept as vectors and subtracted in
    one product, so that a step reads the matrix once and doesn't write to it. The reflectors take
    the place of the rows that are done, in A itself with `overwrite`.
    """
    size = len(symmetric)
    rest = reflectors = symmetric if overwrite else symmetric.astype(np.float64)
    diagonal, off_diagonal = np.empty(size), np.empty(size - 1)
    for start in range(0, size - 1, BLOCK):
        steps = min(BLOCK, size - 1 - start)
        vw, wv = np.zeros((2, 2 * steps, size - start))
        for j in range(steps):
            done, below = slice(2 * j), slice(j + 1, None)
            column = rest[j, j:] - vw[done, j] @ wv[done, j:]
            diagonal[start + j] = column[0]
            v, off_diagonal[start + j] = reflector(column[1:])
            w = rest[below, below] @ v - (wv[done, below] @ v) @ vw[done, below]
            w -= (w @ v) / 2 * v
            vw[2 * j, below] = wv[2 * j + 1, below] = v
            vw[2 * j + 1, below] = wv[2 * j, below] = w
        reflectors[start : start + steps, :start] = 0
        rest[:steps], rest = vw[::2], rest[steps:, steps:]
        for first in range(0, len(rest), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            rest[rows] -= vw[:, steps:].T[rows] @ wv[:, steps:]
    diagonal[-1] = rest[0, 0]
    return diagonal, off_diagonal, reflectors[:-1]
