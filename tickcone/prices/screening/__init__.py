"""Faults in prices that would pass for a crash: unadjusted splits, unit flips and bad prints."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from tickcone.prices.bars import Action, Bars
from tickcone.prices.scaling import log_moves, rescaled
from tickcone.prices.screening.moves import HUGE, Moves
from tickcone.prices.screening.spikes import bad_prints
from tickcone.prices.screening.splits import unadjusted_splits
from tickcone.prices.screening.units import on_one_unit

_AGREEMENT = 0.2


class Screened(NamedTuple):
    bars: Bars
    held: list[tuple[date, str]]
    notes: list[str]


def screen(bars: Bars, actions: Sequence[Action], stored: Bars) -> Screened:
    """Mend or hold back the faults in `bars`. `stored` is trusted, and serves only as context."""
    context = stored if _same_basis(bars, stored) else Bars.empty()
    series = context.merged_with(bars) if len(context) else bars
    splits = [action for action in actions if action.kind == "split" and action.value > 0]
    if not len(bars) or (not splits and _is_calm(series)):
        return Screened(bars, [], [])
    incoming, trusted = np.zeros((2, len(series)), bool)
    incoming[np.searchsorted(series.date, bars.date)] = True
    known = np.searchsorted(series.date, context.date)
    trusted[known] = np.isclose(series.close[known], context.close, rtol=0.01, atol=0)

    factors, notes = unadjusted_splits(Moves(series), splits, incoming)
    if (factors != 1).any():
        series = rescaled(series, divisor=factors, volume_too=True)
    series, unit_notes = on_one_unit(Moves(series), trusted, incoming)
    reasons = bad_prints(Moves(series), incoming & ~trusted)
    incoming[list(reasons)] = False
    held = [(series.date[row].item(), reason) for row, reason in sorted(reasons.items())]
    return Screened(series[incoming], held, notes + unit_notes)


def _is_calm(series: Bars) -> bool:
    return bool((np.abs(log_moves(series.close)[1:]) < HUGE).all())


def _same_basis(bars: Bars, stored: Bars) -> bool:
    """Stored bars say nothing about a feed that has been rescaled since, as after a split."""
    _, new, old = np.intersect1d(bars.date, stored.date, assume_unique=True, return_indices=True)
    agree = np.isclose(bars.close[new], stored.close[old], rtol=_AGREEMENT, atol=0)
    return bool(agree.any()) or not len(agree)
