"""Bars that a user removed, which a provider would otherwise bring back."""

import numpy as np

from tickcone.prices.bars import Bars
from tickcone.prices.reconcile import Overlap
from tickcone.prices.scaling import rescaled


def on_scale_of(removed: Bars, before: Bars, after: Bars) -> Bars:
    """A split moves the stored bars from `before` to `after`, and the removed ones with them."""
    if not len(removed) or not len(overlap := Overlap.of(before, after)):
        return removed
    return rescaled(removed, overlap.scale_at(removed.date), volume_too=False)


def come_back(removed: Bars, bars: Bars) -> Bars:
    """Those of `bars` that were removed and have not been corrected since."""
    overlap = Overlap.of(removed, bars)
    return overlap.incoming[np.isclose(overlap.stored.close, overlap.incoming.close, 1e-3, 0)]


def without(bars: Bars, others: Bars) -> Bars:
    return bars[~others.has(bars.date)] if len(others) else bars
