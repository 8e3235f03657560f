"""Sets of days, held as the runs that make them up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Indices, Mask
from tickcone.prices.calendars import calendar_named

_LONGEST_CLOSURE = 12  # days


@dataclass(frozen=True)
class Periods:
    """`edges` ascend, in days since 1970: a run's first day, the day after its last, and so on."""

    edges: tuple[int, ...] = ()

    @classmethod
    def spanning(cls, days: Days) -> "Periods":
        """From the first of these ascending days to the last."""
        return cls((int(days[0].astype(int)), int(days[-1].astype(int)) + 1) if len(days) else ())

    @classmethod
    def leading_to(cls, days: Days, chosen: Mask) -> "Periods":
        """Each chosen one of these ascending days, and the time since the one before it."""
        if not len(days):
            return cls()
        bounds = np.append(days[0], days + 1).astype(int)
        return cls(tuple(bounds[np.diff(chosen, prepend=False, append=False)].tolist()))

    def __bool__(self) -> bool:
        return bool(self.edges)

    def __or__(self, other: "Periods") -> "Periods":
        return self._combined(other, np.logical_or)

    def __sub__(self, other: "Periods") -> "Periods":
        return self._combined(other, np.greater)

    def holds(self, days: Days | Indices) -> Mask:
        inside: Mask = self._edges_passed(days) % 2 == 1
        return inside

    def holds_all_up_to(self, days: Days) -> Mask:
        """For each of these ascending days, whether it holds every day since the one before."""
        since = np.append(days[:1], days[:-1] + 1)
        unbroken: Mask = self._edges_passed(since) == self._edges_passed(days)
        return unbroken & self.holds(days)

    def bridged(self, calendar: str) -> "Periods":
        """Runs are joined where only a weekend or holidays part them."""
        closed = {
            edge
            for first, after in zip(self.edges[1:-1:2], self.edges[2::2], strict=True)
            if after - first <= _LONGEST_CLOSURE
            and not calendar_named(calendar)
            .trades_on(np.arange(first, after).astype("M8[D]"))
            .any()
            for edge in (first, after)
        }
        return Periods(tuple(edge for edge in self.edges if edge not in closed))

    def _edges_passed(self, days: Days | Indices) -> Indices:
        return np.searchsorted(np.array(self.edges, int), days.astype(int), side="right")

    def _combined(self, other: "Periods", keep: Callable[[Mask, Mask], Mask]) -> "Periods":
        edges = np.unique(np.array(self.edges + other.edges, int))
        inside = keep(self.holds(edges), other.holds(edges))
        return Periods(tuple(edges[np.diff(inside, prepend=False)].tolist()))
