"""How many shares one share has become since a quantity was saved."""

from collections.abc import Sequence
from datetime import date
from math import isclose, log, prod
from statistics import median
from typing import NamedTuple, Self

import numpy as np

from tickcone.portfolio.valuation import STALE_DAYS
from tickcone.prices.bars import Action, Bars
from tickcone.prices.currencies import SUBUNIT_FACTORS

_BARS = 5  # so that one corrected close is not taken for a split
_SMALL_SPLITS = (5 / 4, 4 / 3, 3 / 2, 5 / 3, 5 / 2)


class Anchor(NamedTuple):
    """The last bars that were known with a quantity. A later split shows as their rescaling."""

    first: int  # ordinal dates
    last: int
    close: float  # medians
    volume: float
    earlier: float = 1.0  # the splits from the day of saving to `last`
    # Splits from this day to that of saving are in the quantity, though not yet in the prices.
    unseen_from: int | None = None
    counted: float = 1.0  # those that have come to light

    @classmethod
    def of(cls, bars: Bars, earlier: float = 1.0) -> Self:
        recent = bars[-_BARS:]
        first, last = (day.toordinal() for day in recent.date[[0, -1]].tolist())
        volume = median(np.nan_to_num(recent.volume).tolist())
        return cls(first, last, median(recent.close.tolist()), volume, earlier)

    def for_count_on(self, day: date, *, is_from_provider: bool) -> Self:
        """For shares counted that day. A provider that has just answered knew of no split."""
        if self.last >= day.toordinal():
            return self
        return self._replace(unseen_from=day.toordinal() if is_from_provider else self.last + 1)

    def caught_up(self, bars: Bars, actions: Sequence[Action], saved_on: date) -> Self:
        """On new bars that reach the day of saving, without the splits that came before it.

        While they end long before it, the portfolio is one of the past, and follows every split.
        """
        saved, last = saved_on.toordinal(), bars.date[-1].item().toordinal()
        if not self.unseen_from or last <= self.last or last < saved - STALE_DAYS:
            return self
        shares, first = shares_now(bars, actions, saved_on, self), self.unseen_from
        counted = declared_since(date.fromordinal(first - 1), bars, actions)
        counted /= declared_since(saved_on, bars, actions)
        # One that no file declares has no day, and is put on the side that has most of the days.
        if saved - first + 1 >= (last - self.last) / 2:
            declared = declared_since(date.fromordinal(self.last), bars, actions)
            counted *= shares / self.earlier / declared
        return self.of(bars, shares / counted)._replace(
            unseen_from=max(first, last + 1) if last < saved else None,
            counted=self.counted * counted,
        )


def declared_since(day: date, bars: Bars, actions: Sequence[Action]) -> float:
    """The product of the splits after `day` that the bars have reached."""
    last = bars.date[-1].item()
    return prod(one.value for one in actions if one.kind == "split" and day < one.date <= last)


def shares_now(
    bars: Bars, actions: Sequence[Action], saved_on: date, anchor: Anchor | None
) -> float:
    """By the declared splits; or by the prices, where a file rescaled them and declared none."""
    if anchor is None:
        return declared_since(saved_on, bars, actions)
    first, last = date.fromordinal(anchor.first), date.fromordinal(anchor.last)
    declared, same_days = declared_since(last, bars, actions), bars.between(first, last)
    if len(same_days) and min((now := Anchor.of(same_days)).close, anchor.close) > 0:
        ratio = anchor.close / now.close
        # A provider may adjust days late, for a split that the last of those bars had been through.
        known = (declared, declared_since(first, bars, actions))
        split = None if any(isclose(ratio, k, rel_tol=0.1) for k in known) else _as_split(ratio)
        # Pence that became pounds leave the volume as it was.
        if split and round(max(split, 1 / split)) in SUBUNIT_FACTORS:
            split = (
                split
                if anchor.volume and isclose(now.volume, anchor.volume * split, rel_tol=0.1)
                else None
            )
        declared = split or declared
    return anchor.earlier * declared


def _as_split(ratio: float) -> float | None:
    """The usual ratio next to this one. A file that is adjusted for dividends lies a little off."""
    size = max(ratio, 1 / ratio)
    whole = round(size) if size < 22 else round(size / 5) * 5
    flips = [flip for flip in SUBUNIT_FACTORS if isclose(size, flip, rel_tol=0.08)]
    nearest = min(flips or (*_SMALL_SPLITS, max(whole, 2)), key=lambda one: abs(log(size / one)))
    if not isclose(size, nearest, rel_tol=0.01 if nearest < 2 else 0.08):
        return None
    return nearest if ratio > 1 else 1 / nearest
