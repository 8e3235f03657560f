"""Trading days and closing times, by calendar name: an exchange's code, or a plain week's."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from tickcone.arrays import Days, Mask, Moments, NamedArrays
from tickcone.kept import kept

WEEKDAYS = "24/5"
EVERY_DAY = "24/7"
SUNDAY_TO_THURSDAY = "SUN-THU"
# For markets whose holidays are not known: the week, and the hour (UTC) by which all have closed.
PLAIN_WEEKS = {
    WEEKDAYS: ("1111100", 24),
    EVERY_DAY: ("1111111", 24),
    SUNDAY_TO_THURSDAY: ("1111001", 13),
}
_DAY = np.timedelta64(1, "D")
_building = Lock()


@dataclass(frozen=True)
class Calendar:
    """An exchange's known days from `first` on. Outside them, its usual week and closing time."""

    week: str
    first: np.datetime64
    trades: Mask
    closes: Moments
    usual_close: np.timedelta64

    def trades_on(self, days: Days) -> Mask:
        trades = np.is_busday(days, weekmask=self.week)
        known, at = self._known(days)
        trades[known] = self.trades[at]
        return trades

    def closing_moments(self, days: Days) -> Moments:
        moments: Moments = days + self.usual_close
        known, at = self._known(days)
        moments[known] = self.closes[at]
        return moments

    def days_between(self, first: np.datetime64, last: np.datetime64) -> Days:
        days: Days = np.arange(first, last + _DAY)
        return days[self.trades_on(days)]

    def days_after(self, day: date | np.datetime64, count: int) -> Days:
        first = np.datetime64(day) + _DAY
        return self.days_between(first, first + (2 * count + 60) * _DAY)[:count]

    def next_close(self, day: date | np.datetime64) -> np.datetime64:
        moment: np.datetime64 = self.closing_moments(self.days_after(day, 1))[0]
        return moment

    def _known(self, days: Days) -> tuple[Mask, np.ndarray]:
        offsets = (days - self.first).astype(np.intp)
        known = (offsets >= 0) & (offsets < len(self.trades))
        return known, offsets[known]


def as_moment(instant: datetime) -> np.datetime64:
    return np.datetime64(instant.astimezone(UTC).replace(tzinfo=None), "m")


@cache
def calendar_named(name: str) -> Calendar:
    if name in PLAIN_WEEKS:
        week, hour = PLAIN_WEEKS[name]
        nothing = np.empty(0, bool), np.empty(0, "datetime64[m]")
        return Calendar(week, np.datetime64(0, "D"), *nothing, np.timedelta64(hour * 60, "m"))
    with _building:  # pandas' holiday rules keep caches that are not safe across threads.
        packages = ["exchange_calendars", "pandas", "tzdata"]
        fields = kept(_exchange_calendar, name, datetime.now(UTC).year, uses=packages)
    values: dict[str, Any] = {field: array[()] for field, array in fields.items()}
    return Calendar(**values)


def _exchange_calendar(name: str, this_year: int) -> NamedArrays:
    import exchange_calendars
    import pandas as pd

    start, end = pd.Timestamp("1985-01-01"), pd.Timestamp(this_year + 5, 1, 1)
    try:
        exchange = exchange_calendars.get_calendar(name, start=start, end=end)
    except ValueError:  # Some calendars refuse dates for which nobody has recorded their holidays.
        bounded = exchange_calendars.get_calendar(name, start="2025-01-06", end="2025-02-06")
        start, end = max(start, bounded.bound_min() or start), min(end, bounded.bound_max() or end)
        exchange = exchange_calendars.get_calendar(name, start=start, end=end)

    days: Days = np.arange(np.datetime64(start.date()), np.datetime64(end.date()) + _DAY)
    sessions = exchange.sessions.to_numpy("datetime64[D]")
    session_closes = exchange.closes.dt.tz_localize(None).to_numpy("datetime64[m]")
    after_midnight = session_closes - sessions
    nearest = np.searchsorted(sessions, days).clip(max=len(sessions) - 1)
    recent = sessions[-100:]
    # 1970-01-01 was a Thursday.
    weekdays = np.bincount((recent.astype(np.int64) + 3) % 7, minlength=7) > 5
    return {
        "week": np.array("".join(str(int(trades)) for trades in weekdays)),
        "first": np.array(days[0]),
        "trades": sessions[nearest] == days,
        "closes": days + after_midnight[nearest],
        "usual_close": np.array(after_midnight[-250:].max()),
    }
