"""Which of a ticker's quarters rose or fell, with and without its dividends."""

from datetime import date
from math import isfinite
from typing import Any

import numpy as np

from tickcone.arrays import Days, Mask, Vector
from tickcone.prices.calendars import Calendar
from tickcone.prices.series import PriceSeries
from tickcone.stats.trend import quarter_name, quarter_openings, quarter_starts, quarterly_trends

# Inside a history, a shorter gap at a quarter's edge is likelier a holiday than missing data.
_HOLE = np.timedelta64(12, "D")


def quarters_of(series: PriceSeries, start: date | None, end: date | None) -> list[dict[str, Any]]:
    """A record for each quarter that has bars in the period, oldest first."""
    asked = series.bars.between(start, end).date
    if not len(asked):
        return []
    dates = series.bars.date
    first = int(np.searchsorted(dates, asked[0]))
    # A quarter's change runs from the close before it, even if that is before `start`.
    lead = int(first > 0 and first in quarter_starts(dates))
    rows = slice(first - lead, first + len(asked))
    dates, close = dates[rows], series.bars.close[rows]

    fit = quarterly_trends(dates, close)
    total_return = fit.change
    if series.actions:
        total_return = quarterly_trends(dates, close * series.reinvestment_scale()[rows]).change
    unknown = np.append(0, series.unknown_payouts()[rows].cumsum())
    in_doubt = unknown[fit.last + 1] > unknown[np.minimum(fit.base + 1, fit.last)]
    total_return = np.where(in_doubt, np.nan, total_return)
    starts, ends = dates[fit.first], dates[fit.last]
    columns = {
        "quarter": list(map(quarter_name, starts.tolist())),
        "start": starts.tolist(),
        "end": ends.tolist(),
        "bars": (fit.last - fit.first + 1).tolist(),
        "slope": fit.slope.tolist(),
        "intercept": fit.intercept.tolist(),
        "r2": _finite_or_none(fit.r2),
        "direction": np.select(
            [fit.slope > 0, fit.slope < 0], ["rising", "falling"], "flat"
        ).tolist(),
        "change": _finite_or_none(fit.change),
        "total_return": _finite_or_none(total_return),
        "beyond_noise": fit.beyond_noise.tolist(),
        "partial": _partial(starts, ends, series.calendar).tolist(),
    }
    records = zip(*columns.values(), strict=True)
    return [dict(zip(columns, record, strict=True)) for record in records][lead:]


def _partial(starts: Days, ends: Days, calendar: Calendar) -> Mask:
    opens = quarter_openings(starts)
    shuts = (opens.astype("datetime64[M]") + 3).astype("datetime64[D]") - 1
    partial: Mask = (starts - opens > _HOLE) | (shuts - ends > _HOLE)
    partial[0] |= len(calendar.days_between(opens[0], starts[0] - 1)) > 0
    partial[-1] |= len(calendar.days_between(ends[-1] + 1, shuts[-1])) > 0
    return partial


def _finite_or_none(values: Vector) -> list[float | None]:
    return [value if isfinite(value) else None for value in values.tolist()]
