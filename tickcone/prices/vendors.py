"""Tells two vendors' closes of one security from closes on two scales."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tickcone.prices.reconcile import Overlap

_LEEWAY = 0.005  # for rounding, and for another trade being taken as the close
_A_MONTH, _A_WEEK = 21, 5


def on_one_scale(overlap: Overlap) -> bool:
    """Vendors differ on the odd day, but not on most days of any month, or of the last week."""
    differs = np.abs(np.log(overlap.ratio)) > _LEEWAY
    differs |= overlap.disagrees & (overlap.ratio == 1)  # as a close of 0 does
    if not differs.any():
        return True
    months = sliding_window_view(differs, min(_A_MONTH, len(overlap)))
    return bool(max(months.mean(axis=1).max(), differs[-_A_WEEK:].mean()) < 0.5)
