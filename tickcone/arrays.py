"""Names for the kinds of array that pass between layers, and two quicker ways with them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Days = NDArray[np.datetime64]  # datetime64[D], local to the exchange
Moments = NDArray[np.datetime64]  # datetime64[m], UTC
NamedArrays = dict[str, NDArray[Any]]


def places_after(ascending: Days | Moments, times: Days | Moments) -> Indices:
    """For each of `times`, how many of `ascending` are no later. Both have one unit and no NaT.

    NumPy searches whole numbers several times faster than times.
    """
    return np.searchsorted(ascending.view(np.int64), times.view(np.int64), side="right")


def outer(many: ArrayLike, few: ArrayLike) -> Floats:
    """`np.multiply.outer`, with the first axis contiguous, as it is in all arrays by origin.

    NumPy's inner loop then runs over thousands of origins, and not over a few horizons or levels.
    """
    product: Floats = np.multiply.outer(np.transpose(few), np.transpose(many)).T
    return product
