"""From the periods that a company has reported to trailing figures, as known on each day."""

import math
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

Periods = dict[tuple[date, date], float]  # by first and last day
Filings = dict[date, Periods]  # by the day filed, oldest first

DAY = timedelta(1)
YEAR = timedelta(365)
# Fiscal years of 52 or 53 weeks end on different dates each year.
SLACK = timedelta(10)
# A split shows in the filings within two quarters of the day on which it took effect.
SAME_SPLIT = timedelta(200)


def trailing_earnings(filings: Filings, splits: Mapping[date, float]) -> dict[date, float]:
    """Twelve months' earnings per share of today. `splits` are those recorded with the prices."""
    every_split = dict(splits) | {
        day: ratio
        for day, ratio in _restated_splits(filings)
        if all(abs(day - recorded) > SAME_SPLIT for recorded in splits)
    }
    adjusted = {}
    for filed, periods in filings.items():
        shares = math.prod(ratio for day, ratio in every_split.items() if day > filed)
        adjusted[filed] = {period: value / shares for period, value in periods.items()}
    return {
        known_on: total
        for known_on, periods, end in _as_known(adjusted)
        if (total := _twelve_months(periods, end)) is not None
    }


def revenue_growth(filings: Filings) -> dict[date, float]:
    """Twelve months' revenue against that of the twelve before, in percent."""
    growth = {}
    for known_on, periods, end in _as_known(filings):
        now, before = _twelve_months(periods, end), _twelve_months(periods, end, years_back=1)
        if now is not None and before is not None and before > 0:
            growth[known_on] = 100 * (now / before - 1)
    return growth


def _as_known(filings: Filings) -> Iterator[tuple[date, Periods, date]]:
    """The day after each filing, the latest word on every period by then, and the newest end."""
    known: Periods = {}
    for filed, periods in filings.items():
        known = known | periods
        yield filed + DAY, known, max(end for _, end in known)


def _twelve_months(periods: Periods, until: date, years_back: int = 0) -> float | None:
    """A fiscal year; or the last one, plus this year to date, less the same part of that one."""
    ending = [p for p in periods if abs(until - p[1] - years_back * YEAR) <= SLACK]
    for start, end in sorted(ending):
        if abs(end - start - YEAR) <= SLACK:
            return periods[start, end]
        for year in periods:
            if abs(start - year[1]) <= SLACK and abs(year[1] - year[0] - YEAR) <= SLACK:
                for part in periods:
                    if part[0] == year[0] and abs(end - part[1] - YEAR) <= SLACK:
                        return periods[year] + periods[start, end] - periods[part]
    return None


def _restated_splits(filings: Filings) -> Iterator[tuple[date, float]]:
    """Splits that show as earlier periods restated by one round ratio, dated by that filing.

    Prices from a file come with no record of splits, and earnings must still be on one basis.
    """
    known: Periods = {}
    for filed, periods in filings.items():
        pairs = [(known[period], value) for period, value in periods.items() if period in known]
        if (ratio := _round_ratio(pairs)) != 1:
            yield filed, ratio
            known = {period: value / ratio for period, value in known.items()}
        known |= periods


def _round_ratio(pairs: list[tuple[float, float]]) -> float:
    """The ratio, in halves, that turns every old value into its new one to the cent; or 1."""
    old, new = (sum(abs(pair[side]) for pair in pairs) for side in (0, 1))
    if min(old, new) < 0.05:  # rounding would decide
        return 1
    times = max(old, new) / min(old, new)
    times = round(times) if times > 3 else round(2 * times) / 2
    ratio = times if old > new else 1 / times
    fits = all(abs(was / ratio - now) <= 0.011 * max(1, 1 / ratio) for was, now in pairs)
    return ratio if fits else 1
