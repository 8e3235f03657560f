"""Principal components of standardised columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tickcone.advice import Advice, Remedy
from tickcone.arrays import Matrix, Vector
from tickcone.errors import BadInput
from tickcone.stats.algebra.eigen import symmetric_eigen
from tickcone.stats.algebra.householder import qr
from tickcone.stats.scaling import Scaler, require_variation

MIN_ROWS = 3
_COLUMNS_AT_ONCE = 64


@dataclass(frozen=True)
class Components:
    scaler: Scaler
    eigenvalues: Vector  # of the components kept, largest first
    loadings: Matrix  # (variable, component), unit columns whose largest entry is positive
    scores: Matrix  # (row, component)

    @property
    def explained(self) -> Vector:
        """Standardised variables have a variance of one each."""
        return self.eigenvalues / len(self.loadings)

    @property
    def cumulative(self) -> Vector:
        return self.explained.cumsum().clip(max=1)


def principal_components(
    data: Matrix, names: Sequence[str], count: int, *, overwrite: bool = False
) -> Components:
    """`data` is finite and shaped (row, variable). `overwrite` standardises it in place."""
    rows, variables = data.shape
    if rows < MIN_ROWS:
        raise BadInput(
            f"PCA needs at least {MIN_ROWS} rows and there are {rows}. Widen the range of dates."
        )
    if count > min(rows, variables):
        cause = f"{variables} variables over {rows} rows have no {count} components."
        raise BadInput(too_many_components(cause, min(rows, variables)))
    require_variation(data, names)
    z, scaler = data if overwrite else data.astype(float), Scaler(*np.empty((2, variables)))
    for first in range(0, variables, _COLUMNS_AT_ONCE):
        part = slice(first, first + _COLUMNS_AT_ONCE)
        scaler.offset[part], scaler.width[part] = of_part = Scaler.zscore(z[:, part])
        z[:, part] = of_part.apply(z[:, part])
    values, loadings = _covariance_eigen(z, count)
    loadings *= np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(count)])
    return Components(scaler, np.maximum(values[:count], 0), loadings, z @ loadings)


def _covariance_eigen(z: Matrix, count: int) -> tuple[Vector, Matrix]:
    rows, variables = z.shape
    if variables <= rows:
        return symmetric_eigen(z.T @ z / (rows - 1), count, overwrite=True)
    # Z·Zᵀ is the smaller matrix and has the same eigenvalues; Zᵀ maps its vectors to those of ZᵀZ.
    values, vectors = symmetric_eigen(z @ z.T / (rows - 1), count, overwrite=True)
    return values, qr(z.T @ vectors)[0]


def portfolio_risk(
    components: Components, returns: Vector, weights: Vector
) -> tuple[float, Vector]:
    """The standard deviation of a portfolio's `returns`, and each component's share of the risk."""
    variance = float(returns.var(ddof=1))
    exposure = weights * components.scaler.width
    if variance <= 1e-20 * (exposure @ exposure):
        raise BadInput("These weights cancel out and leave no risk to share. Use other weights.")
    return variance**0.5, components.eigenvalues * (exposure @ components.loadings) ** 2 / variance


def too_many_components(cause: str, most: int) -> Advice:
    fewer = Remedy("ask for as many as can be had", {"components": most})
    return Advice("too_many_components", cause, fewer)
