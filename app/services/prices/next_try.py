"""When to ask again for a closed day that is missing."""

from datetime import UTC, date, datetime, timedelta
from typing import Protocol

import numpy as np

from tickcone.prices.calendars import calendar_named
from tickcone.prices.deadlines import earliest_next_close, is_future

_HOURS_AFTER_TRY = (1, 1, 1, 2, 4, 8)
# Some exchanges' closes appear only once they have opened again.
_LAST_CHANCES = (timedelta(hours=4), timedelta(minutes=90))
# A future's bar moves until midnight in New York, and its quotes are half an hour late.
_FUTURES_DELAY = timedelta(hours=8, minutes=30)
_MOST_DAYS_MISSING = 3  # Beyond that it is halted or dead, and the nights are enough.


class Listed(Protocol):
    @property
    def ticker(self) -> str: ...
    @property
    def calendar(self) -> str: ...
    @property
    def zone(self) -> str | None: ...


def hours_after(now: datetime, hours: int = 1) -> datetime:
    """Rounded down, so that tickers come due together and the tries don't drift."""
    later = now.astimezone(UTC) + timedelta(hours=hours)
    return later.replace(minute=later.minute // 10 * 10, second=0, microsecond=0)


def next_try(
    listed: Listed, missing: list[date], tries: int, now: datetime, *, hopeful: bool
) -> datetime | None:
    """After `tries` for the last of the `missing` days; None leaves it to the next night.

    A ticker that is not `hopeful`, or lacks several days, gets only its last chances to be live.
    """
    if not 0 < len(missing) <= _MOST_DAYS_MISSING:
        return None
    chances = [at for at in last_chances(listed, missing[-1]) if at > now + timedelta(minutes=20)]
    if hopeful and len(missing) == 1:
        soon = hours_after(now, _HOURS_AFTER_TRY[min(tries, len(_HOURS_AFTER_TRY)) - 1])
        if is_future(listed.ticker):
            days = np.array(missing, "datetime64[D]")
            close = _instant(calendar_named(listed.calendar).closing_moments(days)[0])
            soon = max(soon, close + _FUTURES_DELAY)
        chances.append(soon)
    return min(chances, default=None)


def last_chances(listed: Listed, day: date) -> list[datetime]:
    """Shortly before a forecast from `day` would no longer be live."""
    deadline = _instant(earliest_next_close(listed.ticker, listed.calendar, day, listed.zone))
    return [deadline - margin for margin in _LAST_CHANCES]


def _instant(moment: np.datetime64) -> datetime:
    return datetime.fromtimestamp(moment.astype("datetime64[s]").astype(int).item(), UTC)
