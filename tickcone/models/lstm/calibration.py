"""Corrections to the network's volatility, for what its training target can't show."""

import numpy as np

from tickcone.arrays import Floats, Matrix
from tickcone.models.bands import KNOTS
from tickcone.models.distribution import AT_LEVELS, LEVELS, MEDIAN
from tickcone.models.lstm.features import Features
from tickcone.models.reversion import reversion_factor

RECORD_BARS = 500
CALM_EXPONENTS = np.array([0, 0.1, 0.13, 0.12, 0.06, 0.04])  # by knot
_EDGES = np.delete(AT_LEVELS, MEDIAN)
_SIDES = np.sign(np.delete(LEVELS, MEDIAN) - 0.5)
_EXPECTED_CROSSINGS = np.minimum(LEVELS, 1 - LEVELS).sum() - 0.5


def own_factor(features: Features) -> Matrix:
    """What the ticker's own past adds to the volatility of its daily moves: (bar, knot).

    Past one day, calm spells end in more surprises than their volatility tells of. And some
    tickers' moves are partly undone.
    """
    calm = (features.usual / features.now).clip(0.1, 10)[:, None] ** CALM_EXPONENTS
    factor: Matrix = calm * reversion_factor(features.surprises, KNOTS)
    return factor


def record_factor(errors: Floats, shape: Matrix) -> Floats:
    """How far to widen a ticker's bands, given the edges that its last outcomes crossed.

    Both `errors` and the answer are shaped (consecutive origin, knot). An outcome counts from
    the bar that settles it, for RECORD_BARS bars.
    """
    crossed = (errors[..., None] * _SIDES > shape[:, _EDGES] * _SIDES).sum(axis=-1)
    total = np.cumsum(crossed - _EXPECTED_CROSSINGS, axis=0)
    total = np.vstack([np.zeros(len(KNOTS)), total])
    settled = (np.arange(1, len(total))[:, None] - KNOTS).clip(min=0)
    late, early = (
        np.take_along_axis(total, (settled - n).clip(min=0), 0) for n in (0, RECORD_BARS)
    )
    # A gain near 0.7 would undo a steady error in full; overlapping outcomes earn less trust.
    gain = 0.6 * RECORD_BARS / (RECORD_BARS + 40 * np.array(KNOTS))
    factor: Floats = np.exp(gain * (late - early) / RECORD_BARS)
    return factor
