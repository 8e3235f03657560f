"""The trading day that each time stamp stands for, and whether the days are daily."""

from zoneinfo import ZoneInfo

import numpy as np

from tickcone.advice import Advice, Remedy
from tickcone.arrays import Days, Vector
from tickcone.errors import BadInput
from tickcone.files.date_order import ENOUGH_GAPS, day_gaps
from tickcone.files.dates import DAY, Stamps

_HOUR = 3600
# Hours in UTC that are midnight or the open in the east, and trading hours in the west.
_DOUBTFUL_HOURS = [13, 14, 15, 16, 17, 18.5, 21]
_PERIODS = np.array([7, 30.5, 91, 365])
_SPACINGS = {5: "weekly", 25: "monthly", 80: "quarterly", 300: "yearly"}


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise BadInput(
            f"The timezone {name[:40]!r} is unknown. Use a name such as America/New_York."
        ) from error


def trading_days(stamps: Stamps, zone: ZoneInfo | None) -> Days:
    """The exchange's own date for each of one ticker's stamps, which must all be known."""
    instant = np.isfinite(stamps.offset)
    utc = stamps.clock - np.nan_to_num(stamps.offset)
    if zone and instant.any():
        return _dates(np.where(instant, _local(utc, zone), stamps.clock))
    if not (stamps.clock % DAY).any():
        return _dates(stamps.clock)
    if (utc != stamps.clock).any():
        return _from_local_clocks(stamps.clock, utc)
    return _from_utc(utc) if instant.any() else _likeliest(_dates(utc), _rolled(utc, 21))


def refuse_sparse(days: Days) -> None:
    gaps = day_gaps(days.astype(float))
    # Even a thinly traded share has some days in a row.
    if len(gaps) < 2 or np.mean(gaps < min(_SPACINGS)) > 1 / 3:
        return
    gap = np.median(gaps)
    # A few dates at odd distances are corrections to single days.
    regular = np.abs(gaps[:, None] / _PERIODS - 1) < 0.1
    if len(gaps) < ENOUGH_GAPS and regular.mean(axis=0).max() < 0.6:
        return
    spacing = _SPACINGS[max(least for least in _SPACINGS if least <= gap)]
    raise BadInput(
        f"These are {spacing} prices: their dates are about {gap:.0f} days apart. "
        "Get them again with a daily interval."
    )


def _dates(seconds: Vector) -> Days:
    return (seconds // DAY).astype(np.int64).astype("datetime64[D]")


def _local(utc: Vector, zone: ZoneInfo) -> Vector:
    import pandas as pd

    moments = pd.DatetimeIndex(utc.astype(np.int64).astype("datetime64[s]"), tz="UTC")
    return moments.tz_convert(zone).tz_localize(None).to_numpy("datetime64[s]").astype(float)


def _rolled(utc: Vector, hour: int) -> Days:
    """Dates if round times from `hour` on start the next day, as 23:00 UTC does in Sydney."""
    return _dates(utc + DAY * ((utc % DAY >= hour * _HOUR) & (utc % (_HOUR / 2) == 0)))


def _from_local_clocks(clock: Vector, utc: Vector) -> Days:
    """Stamps with an offset, which may be the exchange's or only that of the user's computer."""
    if np.mean(clock % DAY == 0) > 0.5:
        return _dates(clock)
    if np.mean(utc % DAY == 0) > 0.9:
        return _dates(utc)
    return _likeliest(_dates(clock), _dates(utc), _rolled(utc, 13))


def _from_utc(utc: Vector) -> Days:
    same, following = _dates(utc), _rolled(utc, 13)
    if np.mean(_rolled(utc, 22) != same) > 0.5 and not _trades_all_week(same):
        return _likeliest(following, same)
    doubtful = np.isin(utc % DAY / _HOUR, _DOUBTFUL_HOURS).all()
    if doubtful and np.is_busday(same).all() and np.is_busday(following).all():
        cause = (
            f"{np.datetime64(int(utc[0]), 's')} UTC is {same[0]} on some exchanges and "
            f"{following[0]} on others, and the file is too short to tell."
        )
        zone = Remedy("name the exchange's zone, such as America/New_York", {"timezone": None})
        raise BadInput(Advice("unclear_timezone", cause, zone))
    return _likeliest(same, following)


def _trades_all_week(days: Days) -> bool:
    return all(np.is_busday(days, weekmask=day).mean() > 0.1 for day in ("Fri", "Sat", "Sun"))


def _likeliest(*candidates: Days) -> Days:
    """The first candidate with the fewest repeated days and, for a weekday market, weekends."""
    weekends_matter = not _trades_all_week(candidates[0])

    def faults(days: Days) -> int:
        weekends = int((~np.is_busday(days)).sum()) if weekends_matter else 0
        return weekends + int((np.diff(np.sort(days)).astype(int) == 0).sum())

    return min(candidates, key=faults)
