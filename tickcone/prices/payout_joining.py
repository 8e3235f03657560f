"""Joins incoming payouts to stored ones, and keeps track of the days on which they are known."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from tickcone.prices.bars import Action, Bars
from tickcone.prices.payouts import checked_payouts
from tickcone.prices.periods import Periods
from tickcone.prices.reconcile import Overlap, dates_of, merged_actions
from tickcone.prices.series import PriceSeries

AnySeries = TypeVar("AnySeries", bound=PriceSeries)

_FEWEST_READJUSTED = 5


class Incoming(NamedTuple):
    actions: Sequence[Action]
    known: Periods
    span: Bars  # the bars that they came with


def with_payouts(
    series: AnySeries, incoming: Incoming, unit: str | None, *, screen: bool
) -> tuple[AnySeries, list[str]]:
    """`series` has its new bars already, and its old actions on their scale."""
    checked = checked_payouts(series.bars, incoming.actions, unit, screen=screen)
    # What was stored in doubt gives way, even to the word that there is nothing to reinvest.
    settled = (incoming.known - series.payouts_known).holds(dates_of(series.actions))
    kept = [
        one
        for one, replaced in zip(series.actions, settled, strict=True)
        if one.kind == "split" or not replaced
    ]
    known = (series.payouts_known | incoming.known) - checked.doubted
    return replace(
        series,
        actions=merged_actions(kept, checked.actions, incoming.span),
        payouts_known=known.bridged(series.calendar_name),
    ), checked.notes


def readjusted_days(overlap: Overlap, stored: Bars) -> Periods:
    """Where new closes are adjusted otherwise than the stored ones, whose payouts no longer fit.

    A few differing closes are corrections, and one large factor is a split or another unit.
    """
    if overlap.disagrees.sum() < _FEWEST_READJUSTED:
        return Periods()
    factors = np.log(overlap.ratio)
    if np.ptp(factors) < 0.001 and abs(factors[0]) > 0.2:
        return Periods()
    replaced = Periods.spanning(overlap.stored.date).holds(stored.date)
    return Periods.leading_to(stored.date, replaced | np.append(False, replaced[:-1]))
