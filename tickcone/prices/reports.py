"""The days on which a company reports its results, and the rhythm that they keep."""

import datetime as dt
from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import Literal, NamedTuple

import numpy as np

from tickcone.arrays import Days

Timing = Literal["before_open", "after_close"]

BY_RHYTHM = "rhythm"  # the `source` of a date that we expect ourselves
QUARTER = 91  # days: whole weeks, as companies keep to a weekday
# Closer dates are one report, given twice. A longer gap than half a year's is a hole in the dates.
SAME_REPORT, LONGEST_GAP = 14, 220
ESTIMATE_SPREAD, RHYTHM_SPREAD = 2, 4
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

    The last four gaps repeat, as the same quarter of the year before is the best guide. One that
    is far from the company's usual gap comes from a missing or stray date, and is replaced.
    """
    gaps = np.diff(dates).astype(np.intp).tolist()
    cycles = []
    for known in range(len(dates)):
        recent = [gap for gap in gaps[max(known - 8, 0) : known] if gap <= LONGEST_GAP]
        usual = median_low(recent) if len(recent) > 1 else QUARTER
        last = [usual] * 4 + gaps[max(known - 4, 0) : known]
        cycles.append([gap if 0.62 < gap / usual < 1.5 else usual for gap in last[-4:]])
    ahead = np.array(cycles, np.intp).reshape(-1, 4)[:, np.arange(EXPECTED_AHEAD) % 4]
    expected: Days = dates[:, None] + ahead.cumsum(axis=1)
    return expected


def with_expected(reports: Sequence[Report], last_bar: dt.date) -> Iterator[Report]:
    """The given reports, and the coming ones that the rhythm puts between and after them."""
    for at, report in enumerate(reports):
        yield report
        following = reports[at + 1].date if at + 1 < len(reports) else dt.date.max
        is_over = following <= last_bar or (last_bar - report.date).days > LONGEST_GAP
        if is_over or (following - report.date).days < 1.5 * QUARTER:
            continue
        dates = np.array([one.date for one in reports[max(at - 8, 0) : at + 1]], "datetime64[D]")
        for day in np.busday_offset(expected_after(dates)[-1], 0, roll="forward").tolist():
            expected = Report(day, report.timing, False, BY_RHYTHM)
            if (following - day).days > QUARTER / 2 and _is_coming(expected, last_bar):
                yield expected


def next_report(reports: Sequence[Report], last_bar: dt.date) -> Report | None:
    """The first that the price has yet to meet, whether it is given or expected by the rhythm.

    None if there are no dates, or the last is too old to count from.
    """
    coming = (one for one in with_expected(reports, last_bar) if _is_coming(one, last_bar))
    if (report := next(coming, None)) and not report.confirmed and report.date < last_bar:
        next_weekday: dt.date = np.busday_offset([last_bar], 1, roll="backward").tolist()[0]
        return report._replace(date=next_weekday)
    return report


def spread_of(report: Report) -> int:
    """How many trading days it may fall either side of its date."""
    return (
        0 if report.confirmed else RHYTHM_SPREAD if report.source == BY_RHYTHM else ESTIMATE_SPREAD
    )


def _is_coming(report: Report, last_bar: dt.date) -> bool:
    if (days_ago := (last_bar - report.date).days) < 0 or days_ago > SAME_REPORT:
        return days_ago < 0
    latest = spread_of(report) + (report.timing != "before_open")
    return bool(np.busday_count(report.date, last_bar) < latest)
