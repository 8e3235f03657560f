"""Turns the moment of a report into its day and timing at the ticker's own exchange."""

from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from tickcone.prices.calendars import PLAIN_WEEKS, as_moment, calendar_named
from tickcone.prices.reports import Report, Timing


class Exchange(NamedTuple):
    zone: ZoneInfo
    calendar: str


def report_at(
    moment: datetime, exchange: Exchange, source: str, *, or_later_by: timedelta = timedelta()
) -> Report:
    """`moment` is in the zone that it was given in. `or_later_by` allows for a rounded one."""
    local = moment.astimezone(exchange.zone)
    # Midnight is what a bare date turns into.
    for stamp in (moment, local):
        if stamp.time() == time():
            return Report(stamp.date(), None, True, source)
    timing: Timing | None = None
    if exchange.calendar not in PLAIN_WEEKS:  # which stand in for markets whose hours we don't know
        day = np.array([local.date()], "datetime64[D]")
        (close,) = calendar_named(exchange.calendar).closing_moments(day)
        if as_moment(moment) >= close:
            timing = "after_close"
        elif as_moment(moment + or_later_by) < close:
            timing = "before_open"  # During trading it moves the same close as before the open.
    return Report(local.date(), timing, True, source)
