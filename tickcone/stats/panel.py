"""Lines many price histories up on common dates, without letting one shorten the others."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from tickcone.arrays import Days, Mask, Matrix, Vector
from tickcone.prices.bars import period_slice

# Holidays differ between exchanges and cost about a tenth of the days; more than this is a hole.
LEAST_COMMON_SHARE = 0.8


@dataclass(frozen=True)
class Panel:
    names: list[str]
    dates: Days  # on which each return ends
    returns: Matrix  # (date, name), logarithmic
    left_out: dict[str, str]  # with the reason


class Lineup:
    """Takes histories one by one into a single matrix, which then becomes their returns.

    Thousands of long ones so take the memory of one copy.
    """

    def __init__(self, start: date, end: date, *, count: int, longest: int, weekly: bool) -> None:
        self._days = np.arange(np.datetime64(start), np.datetime64(end) + 1)
        self._weekly = weekly
        rows = len(self._days) // 7 + 1 if weekly else len(self._days)
        self._values = np.empty((count, min(longest, rows)))
        self._held: dict[str, Mask] = {}  # on which of the days each has a close
        self._left_out: dict[str, str] = {}

    def add(self, name: str, dates: Days, close: Vector) -> None:
        inside = period_slice(dates, *self._days[[0, -1]].tolist())
        dates, close = dates[inside], close[inside]
        if (close <= 0).any():
            day = dates[close <= 0][0]
            self._left_out[name] = f"It closed at or below zero on {day}, which has no return."
            return
        if self._weekly:
            dates, close = _fridays(dates, close)
        # A history may have grown since its length was given.
        dates, close = dates[: self._values.shape[1]], close[: self._values.shape[1]]
        self._values[len(self._held), : len(close)] = close
        held = self._held[name] = np.zeros(len(self._days), bool)
        held[np.searchsorted(self._days, dates)] = True

    def panel(self) -> Panel:
        common, gappy = _common_days(self._days, self._held)
        left_out = self._left_out | dict.fromkeys(
            gappy, "It lacks too many of the dates that the others share."
        )
        names: list[str] = []
        for close, (name, held) in zip(self._values, self._held.items(), strict=False):
            if name in left_out:
                continue
            returns = np.diff(np.log(close[np.flatnonzero(common[held])]))
            if len(returns) > 1 and np.ptp(returns) < 1e-12:
                left_out[name] = "Its return is constant over these dates."
            else:
                self._values[len(names), : len(returns)] = returns
                names.append(name)
        dates = self._days[common][1:]
        return Panel(names, dates, self._values[: len(names), : len(dates)].T, left_out)


def _fridays(dates: Days, close: Vector) -> tuple[Days, Vector]:
    """The last close up to each Friday. A week that the data doesn't finish is dropped."""
    friday = np.busday_offset(dates, 0, roll="forward", weekmask="Fri")
    ends_week = np.append(friday[1:] != friday[:-1], friday[-1:] == dates[-1:])
    return friday[ends_week], close[ends_week]


def _common_days(days: Days, held: Mapping[str, Mask]) -> tuple[Mask, list[str]]:
    """The days that all share, once those that would cost too many are set aside."""
    holders = sum(held.values(), np.zeros(len(days), int))
    # Weekends count only if everything trades on them, or coins would crowd shares out.
    common = np.where(np.is_busday(days), 2 * holders >= len(held), holders == len(held))
    usual, gappy = common.sum(), []
    for name in sorted(held, key=lambda name: -(held[name] & common).sum()):
        if (common & held[name]).sum() >= LEAST_COMMON_SHARE * usual:
            common &= held[name]
        else:
            gappy.append(name)
    return common, gappy
