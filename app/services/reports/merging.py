"""Decides which date stands where two sources, or two days' answers, speak of one report."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, timedelta

from app.schemas.tickers import FROM_FILE
from tickcone.prices.reports import QUARTER, SAME_REPORT, Report, distinct_reports


def with_file(stored: Sequence[Report], given: Sequence[Report], today: date) -> list[Report]:
    return _without_rival_estimates(_by_rank(given, stored), today)


def with_past(stored: Sequence[Report], past: Sequence[Report], today: date) -> list[Report]:
    """Stored dates that the provider no longer lists are kept."""
    return _by_rank(_own(stored), [one for one in past if one.date <= today], stored)


def with_filed(stored: Sequence[Report], filed: Sequence[Report], today: date) -> list[Report]:
    """A filing trails the announcement, so any other source's confirmed date is the better."""
    sources = {report.source for report in filed}
    better = [one for one in stored if one.confirmed and one.source not in sources]
    return with_past(stored, apart_from(better, filed), today)


def with_coming(stored: Sequence[Report], coming: Sequence[Report], today: date) -> list[Report]:
    """`coming` takes the place of all that a provider announced before.

    Today's confirmed report stays, as a provider moves on to the next once it has happened.
    """
    happened = [one for one in stored if one.confirmed and one.date <= today]
    announced = [one for one in coming if one.confirmed and one.date > today]
    rest = without_passed_estimates(coming, today)
    return _without_rival_estimates(_by_rank(_own(stored), announced, happened, rest), today)


def without_passed_estimates(reports: Sequence[Report], today: date) -> list[Report]:
    return [one for one in reports if one.date >= today or not _is_providers_estimate(one)]


def _by_rank(*ranks: Sequence[Report]) -> list[Report]:
    """All of them in order of date, less those that an earlier rank has within SAME_REPORT days."""
    kept: list[Report] = []
    for rank in ranks:
        kept = distinct_reports([*kept, *apart_from(kept, rank)])
    return kept


def apart_from(
    known: Sequence[Report], others: Sequence[Report], days: int = SAME_REPORT
) -> list[Report]:
    """The `others` that are more than `days` from all the `known`, which are in order."""
    dates, reach = [report.date for report in known], timedelta(days)

    def is_apart(day: date) -> bool:
        at = bisect_left(dates, day - reach)
        return at == len(dates) or dates[at] > day + reach

    return [report for report in others if is_apart(report.date)]


def _is_providers_estimate(report: Report) -> bool:
    return not report.confirmed and report.source != FROM_FILE


def _own(reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if report.source == FROM_FILE]


def _without_rival_estimates(reports: list[Report], today: date) -> list[Report]:
    """An estimate can be weeks off, and must not add a second report to the user's quarter."""
    coming = [report for report in _own(reports) if report.date >= today]
    return [
        report
        for report in reports
        if not _is_providers_estimate(report) or apart_from(coming, [report], QUARTER // 2)
    ]
