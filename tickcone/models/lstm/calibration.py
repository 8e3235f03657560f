"""Corrections to the network's volatility, for what its training target can't show."""

import numpy as np

from tickcone.arrays import Floats, Matrix, outer
from tickcone.models.bands import KNOTS
from tickcone.models.distribution import AT_LEVELS, LEVELS, MEDIAN
from tickcone.models.lstm.features import Features

RECORD_BARS = 500
CALM_BY_KNOT = np.array([0, 0.8, 1, 0.9, 0.45, 0.3])
# The network has seen its own training years, and the calm spells of others end in more surprises.
UNSEEN_CALM_EXPONENT = 0.06
# Interest rates wander by about 1.5 points in a year, which no past price shows. Summed over the
# horizon, that is all of a cash fund's risk, and nothing beside any other's.
RATE_RISK = 0.015 * (np.array(KNOTS) / 252) ** 1.5 / np.sqrt(3)
_EDGES = np.delete(AT_LEVELS, MEDIAN)
_SIDES = np.sign(np.delete(LEVELS, MEDIAN) - 0.5)
_EXPECTED_CROSSINGS = np.minimum(LEVELS, 1 - LEVELS).sum() - 0.5


def calmness(features: Features) -> Floats:
    """At each bar, the logarithm of the usual variance over the present one."""
    log_ratio: Floats = np.log((features.usual / features.now).clip(0.1, 10))
    return log_ratio


def calm_factor(calm: Floats, exponent: float) -> Floats:
    """Past one day, calm spells end in more surprises than their volatility tells of."""
    factor: Floats = np.exp(outer(calm, exponent * CALM_BY_KNOT))
    return factor


def fit_calm_exponent(errors: Floats, calm: Floats) -> float:
    """By how much the size of the errors, shaped (row, knot), grows with `calmness`."""
    sizes = np.abs(errors[:, CALM_BY_KNOT > 0.5]).clip(max=5).mean(axis=1)
    known = np.isfinite(sizes)
    sizes, calm = sizes[known], calm[known] - calm.mean()
    # A short past has few spells, and its slope is mostly chance.
    slope = (
        (sizes @ calm / max(sizes.mean(), 1e-9) - calm.sum()) / (calm @ calm + 2000)
        if known.any()
        else 0
    )
    return UNSEEN_CALM_EXPONENT + float(np.clip(slope, -0.04, 0.1))


def record_factor(errors: Floats, shape: Matrix) -> Floats:
    """How far to widen a ticker's bands, given the edges that its last outcomes crossed.

    Both `errors` and the answer are shaped (consecutive origin, knot). An outcome counts from
    the bar that settles it, for RECORD_BARS bars.
    """
    edges = shape.T[_EDGES, :, None] * _SIDES[:, None, None]
    crossed = (np.multiply.outer(_SIDES, errors.T) > edges).sum(axis=0)
    total = np.cumulative_sum(crossed - _EXPECTED_CROSSINGS, axis=1, include_initial=True)
    settled = np.arange(1, total.shape[1]) - np.array(KNOTS)[:, None]
    late, early = (
        np.take_along_axis(total, (settled - n).clip(min=0), 1).T for n in (0, RECORD_BARS)
    )
    # A gain near 0.7 would undo a steady error in full; overlapping outcomes earn less trust.
    gain = 0.6 * RECORD_BARS / (RECORD_BARS + 40 * np.array(KNOTS))
    factor: Floats = np.exp(gain * (late - early) / RECORD_BARS)
    return factor
