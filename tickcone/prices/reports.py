"""The days on which a company reports its results, and the rhythm that they keep."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tickcone.arrays import Days

Timing = Literal["before_open", "after_close"]

BY_RHYTHM = "rhythm"  # the `source` of a date that we expect ourselves
QUARTER = 91  # days: whole weeks, as companies keep to a weekday
# Closer dates are one report, given twice. A longer gap than half a year's is a hole in the dates.
SAME_REPORT, LONGEST_GAP = 14, 220
EXPECTED_AHEAD = 9  # enough to reach the longest horizon from a report that is overdue


class Report(NamedTuple):
    """`date` is local to the exchange. An unconfirmed one is somebody's estimate."""

    date: dt.date
    timing: Timing | None = None
    confirmed: bool = True
    source: str = "file"


def distinct_reports(reports: Sequence[Report]) -> list[Report]:
    """In order of date. Of two within SAME_REPORT days the confirmed one stays, or else the later.

    A company that warns of its results does so before it reports them.
    """
    kept: list[Report] = []
    for report in sorted(reports, key=lambda one: (one.date, one.timing or "")):
        if not kept or (report.date - kept[-1].date).days > SAME_REPORT:
            kept.append(report)
        elif report.confirmed or not kept[-1].confirmed:
            kept[-1] = report
    return kept


def expected_after(dates: Days) -> Days:
    """For each report, the next ones by the rhythm up to it, shaped (report, EXPECTED_AHEAD).

    The last four gaps repeat, as the same quarter of the year before is the best guide.
    """
    gaps = np.diff(dates, prepend=dates[:1] - QUARTER).astype(np.intp)
    gaps = np.append([QUARTER] * 3, np.where(gaps > LONGEST_GAP, QUARTER, gaps))
    ahead = gaps[np.arange(len(dates))[:, None] + np.arange(EXPECTED_AHEAD) % 4]
    expected: Days = dates[:, None] + ahead.cumsum(axis=1)
    return expected


def next_report(reports: Sequence[Report], last_bar: dt.date) -> Report | None:
    """The first that the price has yet to meet: a given one, or else one expected by the rhythm.

    None if there are no dates, or the last is too old to count from.
    """

    def is_coming(report: Report) -> bool:
        return report.date > last_bar or (
            report.date == last_bar and report.timing != "before_open"
        )

    if given := next(filter(is_coming, reports), None):
        return given
    if not reports or (last_bar - reports[-1].date).days > LONGEST_GAP:
        return None
    dates = np.array([report.date for report in reports], "datetime64[D]")
    expected = np.busday_offset(expected_after(dates)[-1], 0, roll="forward").tolist()
    return next(
        filter(is_coming, (Report(day, reports[-1].timing, False, BY_RHYTHM) for day in expected))
    )
