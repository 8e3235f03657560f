"""Gradient descent from zero weights on J = Σ(ŷ − y)²/2m."""

from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Vector
from tickcone.errors import BadInput
from tickcone.stats.algebra.eigen import symmetric_eigen
from tickcone.stats.algebra.least_squares import Design

# A run has converged when its R² is this close to the best possible.
R2_TOLERANCE = 1e-9


@dataclass(frozen=True)
class DescentOptions:
    iterations: int
    rate: float | None = None  # 1/λmax of XᵀX/m if None, with which J falls at every step


@dataclass(frozen=True)
class Descent:
    weights: Vector
    rate: float
    loss: Vector  # J after each iteration
    r2_shortfall: float

    @property
    def converged(self) -> bool:
        return self.r2_shortfall <= R2_TOLERANCE


def descend(design: Design, target: Vector, options: DescentOptions) -> Descent:
    """Each step is w ← w − rate·Xᵀ(X·w − y)/m.

    With X = Q·R, |X·w − y|² = |R·w − Qᵀy|² + a constant, so a step's cost doesn't grow with m.
    """
    rows, r = len(target), design.r
    rate = _safe_rate(design, options.rate)
    reachable = design.q.T @ target
    unreachable = np.sum((target - design.q @ reachable) ** 2)
    step, weights = rate / rows * r.T, np.zeros(len(r))
    error, excess = -reachable, np.empty(options.iterations)
    for iteration in range(options.iterations):
        weights -= step @ error
        error = r @ weights - reachable
        excess[iteration] = error @ error
    loss = (excess + unreachable) / (2 * rows)
    return Descent(weights, rate, loss, float(excess[-1] / rows / target.var()))


def _safe_rate(design: Design, rate: float | None) -> float:
    curvature = float(symmetric_eigen(design.r.T @ design.r / len(design.q), 1)[0][0])
    if rate is not None and rate * curvature >= 2:
        raise BadInput(
            f"Gradient descent diverges here at a learning rate of {rate:g}. Use a rate below "
            f"{2 / curvature:.4g}, or leave it out to have one chosen."
        )
    return rate or 1 / curvature
