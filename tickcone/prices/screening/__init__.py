"""Faults in prices that would pass for a crash: unadjusted splits, unit flips and bad prints."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from tickcone.arrays import Indices, Mask, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.currencies import subunits_of
from tickcone.prices.remedies import held_back, mended
from tickcone.prices.scaling import log_moves, products_after, rescaled, split_name
from tickcone.prices.screening.moves import HUGE, Moves
from tickcone.prices.screening.spikes import LONGEST_SPIKE, bad_prints, unexplained_jumps
from tickcone.prices.screening.splits import unadjusted_splits
from tickcone.prices.screening.undeclared import Step, undeclared_splits
from tickcone.prices.screening.units import on_one_unit

_AGREEMENT = 0.2


class Screened(NamedTuple):
    bars: Bars
    held: list[tuple[date, str]]
    notes: list[str]
    new_split: float = 1  # Undeclared, and after the stored bars, which must be divided by it.


def screen(
    bars: Bars, actions: Sequence[Action], stored: Bars, unit: str | None = None
) -> Screened:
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
    payouts, subunits = [one for one in actions if one.kind != "split"], subunits_of(unit)

    factors, notes = unadjusted_splits(Moves(series, payouts), splits, incoming)
    series = _divided(series, factors)
    steps = _unstored(undeclared_splits(Moves(series, payouts), subunits), trusted, known)
    waiting = [held for step in steps if not step.has_lasted for held in _waiting(series, step)]
    notes += [_doubted_note(series, step) for step in steps if step.doubts]
    steps = [step for step in steps if step.has_lasted and not step.doubts]
    notes += [_adjusted_note(series, step) for step in steps]
    ratios = np.ones(len(series))
    ratios[[step.row for step in steps]] = [step.ratio for step in steps]
    new_split = float(ratios[known[-1] + 1 :].prod()) if len(known) else 1.0
    series = _divided(series, np.where(trusted, new_split, products_after(ratios)[1:]))
    judged = slice(len(series) - len(waiting))
    series, incoming, trusted = series[judged], incoming[judged], trusted[judged]

    series, unit_notes = on_one_unit(Moves(series, payouts), trusted, incoming, subunits)
    moves = Moves(series, payouts)
    reasons = bad_prints(moves, incoming & ~trusted)
    incoming[list(reasons)] = False
    held = [(series.date[row].item(), reason) for row, reason in sorted(reasons.items())]
    notes += unit_notes + unexplained_jumps(moves, incoming & ~trusted, list(reasons))
    return Screened(series[incoming], held + waiting, notes, new_split)


def _divided(bars: Bars, splits: Vector) -> Bars:
    return rescaled(bars, divisor=splits, volume_too=True) if (splits != 1).any() else bars


def _unstored(steps: list[Step], trusted: Mask, known: Indices) -> list[Step]:
    """A step that is stored stays, and one away from stored bars is the caller's to judge."""
    last = known[-1] if len(known) else -1
    return [
        step for step in steps if step.row > last or (step.has_lasted and not trusted[step.row - 1])
    ]


def _waiting(bars: Bars, step: Step) -> list[tuple[date, str]]:
    before, after = bars.close[step.row - 1 : step.row + 1]
    reason = held_back(
        f"The jump from {before:g} to {after:g} on {bars.date[step.row]} looks like a "
        f"{split_name(step.ratio)} split, but none is declared. It will be taken for one if it "
        f"lasts {LONGEST_SPIKE + 1} days."
    )
    return [(day, reason) for day in bars.date[step.row :].tolist()]


def _adjusted_note(bars: Bars, step: Step) -> str:
    return mended(
        f"On {bars.date[step.row]} price and volume step as at a {split_name(step.ratio)} split, "
        "though none is declared, and the earlier ones were adjusted for it."
    )


def _doubted_note(bars: Bars, step: Step) -> str:
    days = ", ".join(map(str, bars.date[sorted([step.row, *step.doubts[:10]])]))
    return (
        f"On {days} the price steps as at a {split_name(step.ratio)} split, but none is declared, "
        "and the volume bears out only some. The prices were kept as given. If these are splits, "
        "import a file that has them in a column 'Splits'."
    )


def _is_calm(series: Bars) -> bool:
    return bool((np.abs(log_moves(series.close)[1:]) < HUGE).all())


def _same_basis(bars: Bars, stored: Bars) -> bool:
    """Stored bars say nothing about a feed that has been rescaled since, as after a split."""
    _, new, old = np.intersect1d(bars.date, stored.date, assume_unique=True, return_indices=True)
    agree = np.isclose(bars.close[new], stored.close[old], rtol=_AGREEMENT, atol=0)
    return bool(agree.any()) or not len(agree)
