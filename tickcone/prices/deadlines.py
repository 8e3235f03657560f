"""When a forecast's first outcome is fixed, and whether the bar that it starts from is final."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import numpy as np

from tickcone.prices.calendars import EVERY_DAY, PLAIN_WEEKS, as_moment, calendar_named
from tickcone.prices.exchanges import NEW_YORK, is_currency_pair
from tickcone.prices.fixing import fixed_early
from tickcone.prices.series import PriceSeries

# Futures settle before shares close: copper at 13:00 in New York, gold at 13:30, oil at 14:30.
_SETTLES_EARLIER = np.timedelta64(3, "h")
# The nightly refresh comes within a day of any close.
_A_DAY, _GRACE = np.timedelta64(24, "h"), np.timedelta64(2, "h")
_CURRENCIES_ZONE = "Europe/London"
_FAR_EAST = "Asia/Tokyo"  # Its noon comes before the day's first close anywhere.


def is_future(symbol: str) -> bool:
    return symbol.endswith("=F")


def closed_days_after(calendar_name: str, last: date, now: datetime) -> list[date]:
    """The trading days since `last` that have closed."""
    calendar, moment = calendar_named(calendar_name), as_moment(now)
    days = calendar.days_between(np.datetime64(last) + 1, moment.astype("datetime64[D]"))
    closed: list[date] = days[calendar.closing_moments(days) <= moment].tolist()
    return closed


def stale_from(calendar_name: str, last: date) -> np.datetime64:
    """Outside New York a close may come only as the exchange opens again, after a weekend too."""
    calendar = calendar_named(calendar_name)
    missing, following = calendar.closing_moments(calendar.days_after(last, 2))
    is_prompt = calendar_name == NEW_YORK or calendar_name in PLAIN_WEEKS
    due: np.datetime64 = missing + _A_DAY if is_prompt else max(missing + _A_DAY, following)
    return due + _GRACE


def earliest_next_close(
    symbol: str, calendar_name: str, origin: date, zone: str | None
) -> np.datetime64:
    """Where a market's hours are not known, it may close at noon in its `zone`."""
    calendar = calendar_named(calendar_name)
    if not _has_known_hours(calendar_name):
        return _moment(calendar.days_after(origin, 1)[0].item(), time(12), zone or _FAR_EAST)
    close = calendar.next_close(origin)
    return close - _SETTLES_EARLIER if is_future(symbol) else close


def next_fixing(series: PriceSeries, zone: str | None = None) -> np.datetime64:
    """When the close that follows the last bar may be fixed."""
    if fixed_early(series.symbol, series.bars):
        day = series.calendar.days_after(series.last_date, 1)[0].item()
        return _moment(day, time(0), _CURRENCIES_ZONE)
    return earliest_next_close(series.symbol, series.calendar_name, series.last_date, zone)


def is_live(series: PriceSeries, now: datetime, zone: str | None = None) -> bool:
    return bool(as_moment(now) < next_fixing(series, zone))


def ends_in_final_bar(series: PriceSeries, now: datetime) -> bool:
    """Where a market's hours are not known, its source has decided that."""
    last = series.bars.date[-1:]
    if is_currency_pair(series.symbol) and not series.calendar.trades_on(last)[0]:
        return False  # A weekend's row is a passing quote.
    if not _has_known_hours(series.calendar_name):
        return True
    return bool(series.calendar.closing_moments(last)[0] <= as_moment(now))


def _has_known_hours(calendar_name: str) -> bool:
    return calendar_name == EVERY_DAY or calendar_name not in PLAIN_WEEKS


def _moment(day: date, clock: time, zone: str) -> np.datetime64:
    return as_moment(datetime.combine(day, clock, ZoneInfo(zone)))
