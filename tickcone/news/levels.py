"""When a close crosses a level, as stored bars are added to, corrected, removed and rescaled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from math import log, prod
from typing import Literal, Self

import numpy as np

from tickcone.arrays import Mask, Vector
from tickcone.news.moves import Moves
from tickcone.news.rescaling import scale_up_to
from tickcone.news.wording import figure, quoted
from tickcone.prices.bars import Action, Bars
from tickcone.prices.reconcile import Overlap, new_splits
from tickcone.prices.series import PriceSeries

Side = Literal["below", "above"]
# A feed's 60.099998 is 60.1, and not below it.
_FLOAT32_NOISE = 2e-7
# A file that is adjusted for one more dividend moves the past by less, and no real price with it.
_NEW_SCALE = log(1.04)
MOST_CROSSINGS = 3  # told of one arrival, so that years of new bars bring no flood


@dataclass(frozen=True)
class Level:
    side: Side
    price: float  # on the scale of the stored bars
    armed: bool
    set_on: date  # the last bar at that time
    told_through: date  # No bar up to this day can fire it any more.

    @classmethod
    def set(cls, side: Side, price: float, last_date: date, last_close: float) -> Self:
        """If the price is there already, it has to leave before it can cross."""
        level = cls(side, price, True, last_date, last_date - timedelta(1))
        if level.is_passed(np.array(last_close)):
            return replace(level, armed=False, told_through=last_date)
        return level

    def is_passed(self, closes: Vector) -> Mask:
        beyond = closes - self.price if self.side == "above" else self.price - closes
        return beyond > _FLOAT32_NOISE * abs(self.price)


@dataclass(frozen=True)
class Revision:
    """What one write did to a ticker's bars."""

    old: Bars
    old_actions: Sequence[Action]
    new: PriceSeries

    @cached_property
    def first_new(self) -> int:
        """The row of the first bar that is later than all old ones."""
        return int(np.searchsorted(self.new.bars.date, self.old.date[-1], side="right"))

    @cached_property
    def moves(self) -> Moves:
        return Moves.of(self.new)

    def follow(self, level: Level) -> tuple[Level, list[int]]:
        """The level afterwards, and the rows of the bars that crossed it."""
        bars, first = self.new.bars, self.first_new
        level = replace(level, price=level.price * self._scale_for(level))
        passed = level.is_passed(bars.close)
        if not first:  # Nothing joins the new bars to those that the level was set by.
            return replace(level, armed=not passed[-1]), []
        rows, armed = [], not passed[first - 1]
        if level.armed and not armed and bars.date[first - 1] == self.old.date[-1]:
            if self._latest_scale != 1 or level.is_passed(self.old.close[-1]):
                armed = True  # Only the restated past is beyond it.
            elif not passed[:first].all():  # A corrected close crossed it.
                rows.append(int(np.flatnonzero(~passed[:first])[-1]) + 1)
        was_armed = np.append(armed, ~passed[first:])
        rows += (first + np.flatnonzero(was_armed[:-1] & passed[first:])).tolist()
        rows = [row for row in rows if bars.date[row].item() > level.told_through]
        told = bars.date[rows[-1]].item() if rows else level.told_through
        return replace(level, armed=bool(was_armed[-1]), told_through=told), rows[-MOST_CROSSINGS:]

    def crossing_text(self, level: Level, row: int, asked: float, unit: str | None) -> str:
        close, moves = self.new.bars.close, self.moves
        text = (
            f"{self.new.symbol} closed {level.side} {level_text(level.price, asked, unit)} on "
            f"{moves.day(row)}, at {figure(close[row])}.{moves.circumstances(row, unit)}"
        )
        with_dividend = close[row] * np.exp(moves.paid[row])
        if level.side == "below" and not level.is_passed(with_dividend):
            text += " Only the dividend took it there."
        if row < len(close) - 1:
            text += f" Its latest close is {figure(close[-1])}, on {self.new.last_date}."
        return text

    @cached_property
    def _overlap(self) -> Overlap:
        return Overlap.of(self.old, self.new.bars)

    @cached_property
    def _latest_scale(self) -> float:
        return scale_up_to(self._overlap, self.old.date[-1].item())

    @cached_property
    def _new_splits(self) -> list[Action]:
        return new_splits(self.old_actions, self.new.actions)

    def _scale_for(self, level: Level) -> float:
        split = prod(one.value for one in self._new_splits if one.date > level.set_on)
        # A provider may adjust for a split days after it, and then leaves the latest bars alone.
        if (
            split != 1
            and abs(log(scale_up_to(self._overlap, level.set_on) * split)) < abs(log(split)) / 2
        ):
            return 1 / split
        return self._latest_scale if abs(log(self._latest_scale)) > _NEW_SCALE else 1


def level_text(price: float, asked: float, unit: str | None) -> str:
    if price == asked:
        return quoted(asked, unit, 15)
    return f"{quoted(price, unit, 6)} (your {figure(asked, 15)}, after a split or a change of unit)"
