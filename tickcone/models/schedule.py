"""When reports move a ticker's price, as that was known at any origin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tickcone.arrays import Days, Indices, Matrix, Vector
from tickcone.prices.reports import LONGEST_GAP, RHYTHM_SPREAD, Report, expected_after, spread_of

NOTICE = np.timedelta64(28, "D")  # A date counts as announced this long before it comes.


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

        spread = np.array([spread_of(report) for report in reports], float)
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

    def coming(
        self, days: Days, sessions: Indices, horizons: Sequence[int]
    ) -> tuple[Matrix, Vector]:
        """The number of reports to expect after each origin, shaped (origin, horizon).

        And for each origin, how many sessions pass before the first of them.
        """
        spans, at = np.unique(np.append(0, horizons), return_inverse=True)
        count, quiet = np.zeros((len(spans), len(days))), np.full(len(days), np.inf)
        for ahead, spread in self._reports_ahead(days, sessions):
            if ((ahead + spread > 0) & (ahead - spread < spans[-1] + 1)).any():
                # A report is equally likely on each session of its spread.
                by_then = ((spans[:, None] + (spread + 1 - ahead)) / (2 * spread + 1)).clip(0, 1)
                count += by_then - by_then[0]
                quiet = np.where(ahead + spread > 0, np.minimum(quiet, ahead - 1), quiet)
        return count[at[1:]].T, quiet.clip(min=0)

    def _reports_ahead(self, days: Days, sessions: Indices) -> Iterator[tuple[Vector, Vector]]:
        """Report by report, its distance from each origin and its spread; infinite if unknown.

        Announced dates come first, and the company's rhythm takes over after the last of them.
        """
        last = np.searchsorted(self.known_from, days, side="right") - 1
        first = np.searchsorted(self.session + RHYTHM_SPREAD, sessions)
        for later in range((last - first).max(initial=-1) + 1):
            at = np.minimum(first + later, last)
            yield (
                np.where(first + later <= last, self.session[at] - sessions, np.inf),
                self.spread[at],
            )
        current = (last >= 0) & ((days - self.date[last]).astype(np.intp) <= LONGEST_GAP)
        for expected in self.expected[last].T:
            yield np.where(current, expected - sessions, np.inf), np.full(len(days), RHYTHM_SPREAD)


NO_REPORTS = Schedule.of([], np.empty(0, "datetime64[D]"))
