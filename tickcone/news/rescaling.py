"""Stored prices that moved to another scale."""

from datetime import date
from math import log

import numpy as np

from tickcone.news.wording import figure
from tickcone.prices.bars import Bars
from tickcone.prices.reconcile import Overlap

_COMPARED = 5
_LIKE_A_SPLIT = log(1.2)


def scale_up_to(overlap: Overlap, day: date) -> float:
    """The factor by which the last closes up to that day moved together; 1 if they didn't."""
    end = np.searchsorted(overlap.stored.date, np.datetime64(day), side="right")
    steps = np.log(overlap.ratio[:end][-_COMPARED:])
    if not len(steps):
        return 1
    typical = np.median(steps)
    together = np.abs(steps - typical) < abs(typical) / 10
    is_one_factor = together[-1] and (together.all() or together.sum() >= _COMPARED - 1)
    return float(np.exp(typical)) if is_one_factor else 1


def rescaling_text(symbol: str, old: Bars, new: Bars) -> str | None:
    """Tells of a step that looks like a split, for use where none was declared."""
    latest = old[-_COMPARED:]
    first, last = latest.date[[0, -1]].tolist()
    if np.array_equal((same_days := new.between(first, last)).close, latest.close):
        return None
    scale = scale_up_to(Overlap.of(latest, same_days), last)
    if abs(log(scale)) < _LIKE_A_SPLIT:
        return None
    change = f"{'divided' if scale < 1 else 'multiplied'} by {figure(max(scale, 1 / scale), 3)}"
    return (
        f"{symbol}'s prices up to {last} were {change}, as at a split or a change of unit, though "
        "none is declared."
    )
