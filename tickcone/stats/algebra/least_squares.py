"""Least squares through QR: X = Q·R, so the best weights solve R·w = Qᵀ·y."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tickcone.arrays import Matrix, Vector
from tickcone.stats.algebra.householder import qr

# A column that keeps less than this share of its length beside the earlier ones is their mixture.
INDEPENDENT_SHARE = 1e-9


@dataclass(frozen=True)
class Design:
    """A matrix X shaped (row, column), with more rows than columns, held as its factors."""

    q: Matrix
    r: Matrix

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        return cls(*qr(matrix))

    def first_dependent(self) -> int | None:
        """The first column that the earlier ones determine. Solving needs there to be none."""
        dependent = np.abs(self.r.diagonal()) <= INDEPENDENT_SHARE * np.abs(self.r).max(axis=0)
        return int(dependent.argmax()) if dependent.any() else None

    def solve(self, target: Vector) -> Vector:
        return _back_substitute(self.r, self.q.T @ target)

    def standard_errors(self, residuals: Vector) -> Vector:
        """White's errors (HC1), which hold when some days are wilder than others."""
        errors: Vector = np.sqrt(self.covariance(residuals).diagonal())
        return errors

    def covariance(self, residuals: Vector) -> Matrix:
        """Of the weights, by the same method."""
        rows, columns = self.q.shape
        influence = _back_substitute(self.r, self.q.T * residuals)
        covariance: Matrix = influence @ influence.T * (rows / (rows - columns))
        return covariance


def r_squared(target: Vector, residuals: Vector) -> float:
    return float(1 - np.mean(residuals**2) / target.var())


def _back_substitute(r: Matrix, right: Matrix) -> Matrix:
    solution = np.zeros_like(right)
    for i in reversed(range(len(r))):
        solution[i] = (right[i] - r[i, i + 1 :] @ solution[i + 1 :]) / r[i, i]
    return solution
