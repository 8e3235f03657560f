"""Joins incoming bars to stored ones without leaving a false jump at the seam."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from math import isclose, log, prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tickcone.advice import Advice
from tickcone.arrays import Days, Mask, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.currencies import SUBUNIT_FACTORS
from tickcone.prices.remedies import replacing
from tickcone.prices.scaling import rescaled

# Providers move an event by a day or two between answers.
_SAME_EVENT = timedelta(days=5)
_NEIGHBOURS = 5


@dataclass(frozen=True)
class Overlap:
    """The stored and the incoming bars of the dates that both have."""

    stored: Bars
    incoming: Bars

    @classmethod
    def of(cls, stored: Bars, incoming: Bars) -> "Overlap":
        _, here, there = np.intersect1d(stored.date, incoming.date, True, return_indices=True)
        return cls(stored[here], incoming[there])

    def __len__(self) -> int:
        return len(self.stored)

    @cached_property
    def disagrees(self) -> Mask:
        """Where the closes differ by more than one vendor's rounding would explain."""
        old, new = self.stored.close, self.incoming.close
        agrees = np.isclose(old, new, rtol=1e-4, atol=0)
        for digits in (2, 3, 4):
            near = np.abs(old - new) <= np.minimum(0.5001 * 10.0**-digits, 0.01 * np.abs(old))
            agrees |= near & ((old.round(digits) == old) | (new.round(digits) == new))
        return ~agrees

    @cached_property
    def ratio(self) -> Vector:
        """Incoming over stored close; exactly 1 where they agree, or where no ratio exists."""
        old, new = self.stored.close, self.incoming.close
        usable = self.disagrees & (np.sign(old) * np.sign(new) > 0)
        ratio: Vector = np.divide(new, old, out=np.ones_like(new), where=usable)
        return ratio

    def scale_at(self, days: Days) -> Vector:
        """The ratio on the shared dates from each day on, unmoved by a single corrected close."""
        width = min(_NEIGHBOURS, len(self))
        typical: Vector = np.median(sliding_window_view(self.ratio, width), axis=1)
        return np.take(typical, np.searchsorted(self.stored.date, days), mode="clip")

    def first_contradiction(self, symbol: str, source: str) -> str:
        at = int(np.argmax(self.disagrees))
        return Advice(
            "prices_differ",
            f"{symbol} closed at {self.stored.close[at]:.10g} on {self.stored.date[at]}, but "
            f"{source} says {self.incoming.close[at]:.10g} ({self.disagrees.sum():,} of "
            f"{len(self):,} shared dates differ). It may be adjusted differently.",
            replacing("replace the stored prices"),
        )

    def follows_split(self) -> bool:
        """Whether volume moved against the price, as at a split but not at a change of unit."""
        old, new = self.stored.volume[:_NEIGHBOURS], self.incoming.volume[:_NEIGHBOURS]
        traded = (old > 0) & (new > 0)
        turnover = new[traded] / old[traded] * self.ratio[:_NEIGHBOURS][traded]
        return bool(traded.any()) and isclose(np.median(turnover), 1, rel_tol=0.05)


def rescaled_actions(actions: Sequence[Action], scale: Vector) -> list[Action]:
    return [
        action._replace(value=action.value * factor) if action.kind != "split" else action
        for action, factor in zip(actions, scale.tolist(), strict=True)
    ]


def mended_dividends(actions: Sequence[Action], given: Bars, screened: Bars) -> list[Action]:
    """Prices that lacked a split's adjustment came with dividends that lack it too."""
    if not len(overlap := Overlap.of(given, screened)):
        return list(actions)
    at = np.searchsorted(overlap.stored.date, dates_of(actions))
    # A flip between pence and pounds is the price's alone, and leaves the volume as it was.
    flipped = np.isin(np.maximum(overlap.ratio, 1 / overlap.ratio).round(3), SUBUNIT_FACTORS)
    flipped &= ~(np.abs(overlap.stored.volume - overlap.incoming.volume) > 0)
    return rescaled_actions(actions, np.where(flipped, 1, overlap.ratio).take(at, mode="clip"))


def dates_of(actions: Sequence[Action]) -> Days:
    return np.array([action.date for action in actions], "datetime64[D]")


def merged_bars(stored: Bars, incoming: Bars) -> Bars:
    """Incoming bars win, but one with only a close keeps the stored bar's other columns."""
    overlap = Overlap.of(stored, incoming)
    same = ~overlap.disagrees
    at = np.searchsorted(incoming.date, overlap.stored.date[same])
    values = incoming.values()
    values[:, at] = np.where(
        np.isnan(values[:, at]), overlap.stored.values()[:, same], values[:, at]
    )
    return stored.merged_with(Bars(incoming.date, *values))


def same_event(one: Action, other: Action) -> bool:
    close_in_time = one.kind == other.kind and abs(one.date - other.date) <= _SAME_EVENT
    return close_in_time and isclose(one.value, other.value, rel_tol=1e-3)


def new_splits(stored: Sequence[Action], incoming: Sequence[Action]) -> list[Action]:
    known = [action for action in stored if action.kind == "split"]
    fresh = []
    for action in sorted(incoming):
        if action.kind == "split" and not any(same_event(action, split) for split in known[-200:]):
            known.append(action)
            fresh.append(action)
    return fresh


def adjusted_for_new_splits(
    bars: Bars, actions: Sequence[Action], later: Bars, announced: Sequence[Action]
) -> tuple[Bars, Sequence[Action]]:
    """Stored bars and actions, given `later` bars that share no date with them to compare by."""
    if not len(bars) or not len(later) or later.date[0] <= bars.date[-1]:
        return bars, actions
    if (ratio := split_in_seam(bars, later, new_splits(actions, announced))) == 1:
        return bars, actions
    return divided(bars, actions, ratio)


def divided(bars: Bars, actions: Sequence[Action], split: float) -> tuple[Bars, list[Action]]:
    return (
        rescaled(bars, divisor=split, volume_too=True),
        rescaled_actions(actions, np.full(len(actions), 1 / split)),
    )


def split_in_seam(earlier: Bars, later: Bars, actions: Sequence[Action]) -> float:
    """The splits since `earlier` ends, if the step to `later` shows that it lacks them; else 1."""
    end = earlier.date[-1].item()
    ratio = prod(action.value for action in actions if action.kind == "split" and action.date > end)
    if min(earlier.close[-1], later.close[0]) <= 0:
        return 1
    seam = log(earlier.close[-1] / later.close[0])
    return ratio if abs(seam - log(ratio)) < abs(seam) else 1


def merged_actions(
    stored: Sequence[Action], incoming: Sequence[Action], span: Bars
) -> list[Action]:
    """`span` is the bars that came with the incoming actions, which win within it."""
    dividends = [action for action in incoming if action.kind == "dividend"]
    latest = {
        (action.date, action.kind): action for action in [*new_splits([], incoming), *dividends]
    }
    near = [timedelta(days) for days in range(-_SAME_EVENT.days, _SAME_EVENT.days + 1)]

    def has_moved(action: Action) -> bool:
        # Some funds pay the same amount daily, so a dividend outside the span is its own event.
        covered = len(span) and span.date[0] <= np.datetime64(action.date) <= span.date[-1]
        twins = (latest.get((action.date + shift, action.kind)) for shift in near)
        if action.kind == "split":
            return any(twin and same_event(action, twin) for twin in twins)
        return bool(covered) and any(twins)  # Its amount may have been corrected too.

    kept = {(action.date, action.kind): action for action in stored if not has_moved(action)}
    return sorted((kept | latest).values())
