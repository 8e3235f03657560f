"""Trading days for which a series has no price."""

import numpy as np

from tickcone.arrays import Days, Indices
from tickcone.prices.bars import Bars
from tickcone.prices.calendars import Calendar, calendar_named
from tickcone.prices.identity import resumes_elsewhere

# Sessions. Old data is full of shorter gaps, which matter only while forecasts rest on them.
_LONG, _LONG_IF_RECENT = 20, 5
_RECENT_BARS = 60


def sessions_missed(calendar: Calendar, after: Days, before: Days) -> Indices:
    """The trading days strictly between each of these ascending pairs of days."""
    sessions = calendar.days_between(after[0], before[-1])
    return np.searchsorted(sessions, before) - np.searchsorted(sessions, after, "right")


def gap_notes(bars: Bars, stored: Bars, calendar_name: str) -> list[str]:
    """Names the longest gap beside the bars that are not stored yet."""
    least = np.where(np.arange(len(bars)) >= len(bars) - _RECENT_BARS, _LONG_IF_RECENT, _LONG)
    rows = np.flatnonzero(np.diff(bars.date).astype(int) > least[1:]) + 1
    rows = rows[~stored.has(bars.date[rows - 1]) | ~stored.has(bars.date[rows])]
    if not len(rows):
        return []
    missed = sessions_missed(calendar_named(calendar_name), bars.date[rows - 1], bars.date[rows])
    notable = missed >= least[rows]
    if not (count := int(notable.sum())):
        return []
    longest = int(np.argmax(missed * notable))
    before, after = rows[longest] - 1, rows[longest]
    others = f", the longest of {count:,}" if count > 1 else ""
    doubt = " If those are two securities, remove the earlier one's prices."
    doubt *= resumes_elsewhere(bars[:after], bars[after:])
    return [
        f"There is a gap of {missed[longest]:,} trading days{others}: no price between "
        f"{bars.close[before]:g} on {bars.date[before]} and {bars.close[after]:g} on "
        f"{bars.date[after]}.{doubt}"
    ]
