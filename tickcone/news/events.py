"""Splits and reports as news."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from tickcone.news.wording import News, figure
from tickcone.prices.bars import Action
from tickcone.prices.reports import SAME_REPORT, Report, next_report
from tickcone.prices.series import PriceSeries

_WEEK = 7
_TIMINGS = {"before_open": ", before the open", "after_close": ", after the close", None: ""}


def weekday_before(day: date) -> date:
    """The last trading day is all after this one, with any weekend before or after it."""
    before: date = np.busday_offset([day], -1, roll="backward").tolist()[0]
    return before


def is_in_the_coming_week(report: Report, today: date) -> bool:
    """One that a ticker's late prices have yet to meet counts for as long."""
    return abs((report.date - today).days) <= _WEEK


def past_events(series: PriceSeries, after: date) -> Iterator[News]:
    """From after that day to the last bar. A report that the price has yet to meet is not past."""
    last = series.last_date
    for action in series.actions:
        if action.kind == "split" and after < action.date <= last:
            yield split_news(series.symbol, action)
    if reports := [report for report in series.reports if after < report.date <= last]:
        coming = next_report(series.reports, last)
        for report in reports:
            # An estimate that is overdue comes back with a later date.
            if not coming or (coming.date - report.date).days > SAME_REPORT:
                verb = "reported" if report.confirmed else "was expected to report"
                text = f"{series.symbol} {verb} on {report.date}{_TIMINGS[report.timing]}."
                yield News("report", report.date, text, -(last - report.date).days - 1)


def split_news(symbol: str, split: Action) -> News:
    new, old = max(split.value, 1), max(1 / split.value, 1)
    ratio = f"{figure(new, 4)}-for-{figure(old, 4)}"
    text = f"{symbol} split {ratio} on {split.date}; earlier prices were adjusted."
    return News("split", split.date, text)


def coming_report(symbol: str, report: Report, today: date) -> News:
    """Of one that the price has yet to meet, though its day may have passed."""
    when = f"{report.date:%A}, {report.date}{_TIMINGS[report.timing]}"
    verb = "reports on" if report.confirmed else "is expected to report about"
    verb = "was due to report on" if report.date < today else verb
    nearness = 1 / (1 + abs((report.date - today).days))  # which puts it before all past ones
    return News("report", report.date, f"{symbol} {verb} {when}.", nearness)
