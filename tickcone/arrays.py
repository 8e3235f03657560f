"""Names for the kinds of array that pass between layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Days = NDArray[np.datetime64]  # datetime64[D], local to the exchange
Moments = NDArray[np.datetime64]  # datetime64[m], UTC
NamedArrays = dict[str, NDArray[Any]]
