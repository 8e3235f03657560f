"""When reports move a ticker's price, as that was known at any origin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tickcone.arrays import Days, Indices, Matrix, Vector
from tickcone.prices.reports import LONGEST_GAP, Report, expected_after

NOTICE = np.timedelta64(28, "D")  # A date counts as announced this long before it comes.
# How many sessions a report may fall either side of its date.
ESTIMATE_SPREAD, RHYTHM_SPREAD = 2, 4
_MOST_ANNOUNCED = 8  # No more can lie ahead within the longest horizon.


@dataclass(frozen=True)
class Schedule:
    """One entry a report, in order. Sessions are numbered as `History.sessions` are.

    A session of 7.5 stands for a report that moves the 7th or the 8th, with equal chance.
    """

    date: Days
    known_from: Days
    session: Vector
    spread: Vector
    expected: Matrix  # (report, later report): the sessions that the rhythm up to each one gives

    @classmethod
    def of(cls, reports: Sequence[Report], sessions: Days) -> Self:
        """`sessions` are the trading days in order, from the first bar to past the last horizon."""
        dates = np.array([report.date for report in reports], "datetime64[D]")
        late = np.full(len(reports), 0.5)
        for at, report in enumerate(reports):
            if report.timing:  # A company keeps its habit, which settles later unknown timings.
                late[at:] = report.timing == "after_close"

        def moved(days: Days, late: Vector) -> Vector:
            # On a closed day, either timing moves the next session.
            first, next_ = (np.searchsorted(sessions, days + shift) for shift in (0, 1))
            session: Vector = late * (next_ - first) + first.astype(float)
            return session

        spread = np.array([0.0 if report.confirmed else ESTIMATE_SPREAD for report in reports])
        expected = moved(expected_after(dates), late[:, None])
        return cls(dates, dates - NOTICE, moved(dates, late), spread, expected)

    def all_known_by(self, day: np.datetime64) -> Self:
        """For a live forecast, which may use any date that it has been given."""
        return replace(self, known_from=np.minimum(self.known_from, day))

    def met_by(self, sessions: Indices) -> Vector:
        """At each of these bars, how many reports have moved the price since the bar before."""
        # Half a report on each of two sessions, or both halves on one.
        halves = np.concatenate([np.floor(self.session), np.ceil(self.session)])
        met = np.bincount(np.searchsorted(sessions, halves), minlength=len(sessions) + 1)[:-1] / 2
        met[:1] = 0  # Earlier reports met no bar.
        return np.minimum(met, 1)

    def coming(self, days: Days, sessions: Indices, horizons: Sequence[int]) -> Matrix:
        """The number of reports to expect after each origin, shaped (origin, horizon).

        Announced dates come first, and the company's rhythm takes over after the last of them.
        """
        count = np.zeros((len(days), len(horizons)))
        if not len(self.date):
            return count
        last = np.searchsorted(self.known_from, days, side="right") - 1
        current = (last >= 0) & ((days - self.date[last]).astype(np.intp) <= LONGEST_GAP)
        last, now = last[current, None], sessions[current, None]
        # Report by report, which keeps memory at the size of the answer.
        total = count[current]
        for back in range(_MOST_ANNOUNCED):
            at = np.maximum(last - back, 0)
            total += (last >= back) * _chance(self.session[at] - now, self.spread[at], horizons)
        for expected in self.expected[last[:, 0]].T:
            total += _chance(expected[:, None] - now, RHYTHM_SPREAD, horizons)
        count[current] = total
        return count


def _chance(ahead: Matrix, spread: Matrix | float, horizons: Sequence[int]) -> Matrix | float:
    """That a report, which is equally likely on each session of its spread, is in the window."""
    if (ahead + spread <= 0).all() or (ahead - spread >= max(horizons) + 1).all():
        return 0.0
    by_then = ((np.append(0, horizons) - ahead + spread + 1) / (2 * spread + 1)).clip(0, 1)
    chance: Matrix = by_then[:, 1:] - by_then[:, :1]
    return chance


NO_REPORTS = Schedule.of([], np.empty(0, "datetime64[D]"))
