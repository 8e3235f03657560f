"""Linear regression y = wᵀx + b, exactly or by gradient descent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tickcone.advice import Advice, Remedy
from tickcone.arrays import Matrix, Vector
from tickcone.errors import BadInput
from tickcone.stats.algebra.least_squares import Design, r_squared
from tickcone.stats.descent import Descent, DescentOptions, descend
from tickcone.stats.pca import principal_components, too_many_components
from tickcone.stats.scaling import Scaler, require_variation

# A smaller eigenvalue of a correlation matrix can't be told from rounding.
SMALLEST_EIGENVALUE = 1e-13


@dataclass(frozen=True)
class Regression:
    """In the features' and the target's own units."""

    coefficients: Vector
    intercept: float
    fitted: Vector
    r2: float
    mse: float
    descent: Descent | None


def regress(
    data: Matrix,
    names: Sequence[str],
    scale: Callable[[Matrix], Scaler],
    components: int | None = None,
    descent: DescentOptions | None = None,
) -> Regression:
    """Explains the last column of `data`, which is finite, by the others."""
    features, target = data[:, :-1], data[:, -1]
    if len(data) <= len(names):
        raise BadInput(
            f"This regression needs at least {len(names) + 1} rows and there are {len(data)}. "
            "Widen the range of dates or use fewer features."
        )
    require_variation(data, names)
    inputs, to_features = _inputs(features, names, components)
    scaler = scale(inputs)
    matrix = np.column_stack([np.ones(len(data)), scaler.apply(inputs)])
    design = Design.of(matrix)
    if (column := design.first_dependent()) is not None:
        cause = (
            f"{names[column - 1]} is collinear with {', '.join(names[: column - 1])}, so their "
            "effects can't be told apart. Leave it out."
        )
        fewer = Remedy("fit on fewer components", {"components": None})
        raise BadInput(Advice("collinear", cause, fewer))
    run = descend(design, target, descent) if descent else None
    weights = run.weights if run else design.solve(target)
    fitted = matrix @ weights
    coefficients = to_features @ (weights[1:] / scaler.width)
    return Regression(
        coefficients=coefficients,
        intercept=float(fitted.mean() - features.mean(axis=0) @ coefficients),
        fitted=fitted,
        r2=r_squared(target, target - fitted),
        mse=float(np.mean((target - fitted) ** 2)),
        descent=run,
    )


def _inputs(features: Matrix, names: Sequence[str], count: int | None) -> tuple[Matrix, Matrix]:
    """What to regress on, and the matrix that turns its coefficients into the features'."""
    if count is None:
        return features, np.eye(features.shape[1])
    pca = principal_components(features, names, count)
    if (rank := int((pca.eigenvalues > SMALLEST_EIGENVALUE).sum())) < count:
        cause = f"These features are collinear and have only {rank} components that vary."
        raise BadInput(too_many_components(cause, rank))
    return pca.scores, pca.loadings / pca.scaler.width[:, None]
