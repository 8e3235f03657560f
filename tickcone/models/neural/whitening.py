"""Inputs that say nearly the same are slow to learn from, so training sees them decorrelated."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tickcone.arrays import Floats
from tickcone.models.neural.network import Network
from tickcone.stats.algebra.eigen import symmetric_eigen

# Directions with less variance than this stay small, or their noise would be learnt first.
RIDGE = 0.3
VARIANCE = 0.4  # of the others, afterwards
MOST_ROWS = 30_000


@dataclass(frozen=True)
class Whitening:
    """x → x·matrix, for rows of inputs.

    Their means stay in: through those, a few steps can correct the level of an unusual ticker.
    """

    matrix: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        sample = rows[:: len(rows) // MOST_ROWS + 1].astype(float)
        sample -= sample.mean(axis=0)
        variances, axes = symmetric_eigen(sample.T @ sample / len(sample), rows.shape[1])
        return cls(((axes * np.sqrt(VARIANCE / (variances + RIDGE))) @ axes.T).astype(rows.dtype))

    def apply(self, rows: Floats) -> None:
        """In place, and a part at a time, since the rows are most of a fit's memory."""
        for part in np.array_split(rows, len(rows) // 4096 + 1):
            part[:] = part @ self.matrix

    def built_into(self, network: Network) -> Network:
        """The network that answers plain inputs as this one answers whitened ones."""
        arrays = [weights.copy() for weights in network]
        for weights in arrays:
            of_inputs = weights[:, -len(self.matrix) - 1 : -1]
            of_inputs[:] = of_inputs @ self.matrix.T
        return Network(*arrays)
