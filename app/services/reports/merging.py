"""Decides which date stands where two sources, or two days' answers, speak of one report."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, timedelta

from app.schemas.tickers import FROM_FILE
from tickcone.prices.reports import QUARTER, SAME_REPORT, Report, distinct_reports


def with_file(stored: Sequence[Report], given: Sequence[Report], today: date) -> list[Report]:
    return _without_rival_estimates(_by_rank(given, stored), today)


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


def is_providers_estimate(report: Report) -> bool:
    return not report.confirmed and report.source != FROM_FILE


def _own(reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if report.source == FROM_FILE]


def _without_rival_estimates(reports: list[Report], today: date) -> list[Report]:
    """An estimate can be weeks off, and must not add a second report to the user's quarter."""
    coming = [report for report in _own(reports) if report.date >= today]
    return [
        report
        for report in reports
        if not is_providers_estimate(report) or apart_from(coming, [report], QUARTER // 2)
    ]
