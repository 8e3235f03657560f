"""Corrections to the network's volatility, for what its training target can't show."""

import numpy as np

from tickcone.arrays import Floats, Matrix
from tickcone.models.bands import EDGES, KNOTS, SIDES
from tickcone.models.interface import LEVELS

RECORD_BARS = 500
EXPECTED_CROSSINGS = np.minimum(LEVELS, 1 - LEVELS)[EDGES].sum()
CALM_EXPONENT = 0.04


def calm_factor(now: Floats, usual: Floats) -> Floats:
    """Past one day, calm spells end in more surprises than their volatility tells of."""
    exponents = CALM_EXPONENT * (np.array(KNOTS) > 1)
    factor: Floats = (usual / now).clip(0.1, 10)[:, None] ** exponents
    return factor


def record_factor(errors: Floats, shape: Matrix) -> Floats:
    """How far to widen a ticker's bands, given the edges that its last outcomes crossed.

    Both `errors` and the answer are shaped (consecutive origin, knot). An outcome counts from
    the bar that settles it, for RECORD_BARS bars.
    """
    crossed = (errors[..., None] * SIDES > shape[:, EDGES] * SIDES).sum(axis=-1)
    total = np.cumsum(crossed - EXPECTED_CROSSINGS, axis=0)
    total = np.vstack([np.zeros(len(KNOTS)), total])
    settled = (np.arange(1, len(total))[:, None] - KNOTS).clip(min=0)
    late, early = (
        np.take_along_axis(total, (settled - n).clip(min=0), 0) for n in (0, RECORD_BARS)
    )
    # A gain near 0.7 would undo a steady error in full; overlapping outcomes earn less trust.
    gain = 0.6 * RECORD_BARS / (RECORD_BARS + 40 * np.array(KNOTS))
    factor: Floats = np.exp(gain * (late - early) / RECORD_BARS)
    return factor
