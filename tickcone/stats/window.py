"""Chooses the tickers, dates and frequency of the returns that a watchlist's PCA explains."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal, Self

import numpy as np

from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.prices.calendars import calendar_named
from tickcone.prices.series import Extent
from tickcone.stats.panel import Lineup, Panel

Frequency = Literal["daily", "weekly"]

_DEFAULT_DAYS = 3 * 365 + 1
# Holidays and a late refresh move a history's ends by this much without making it short.
_EDGE = timedelta(10)
_SAME_CLOSE = np.timedelta64(60, "m")


@dataclass(frozen=True)
class Window:
    start: date
    end: date
    left_out: dict[str, str]  # the tickers that don't span it, with the reason

    @classmethod
    def over(cls, tickers: Sequence[Extent], start: date | None, end: date | None) -> Self:
        if len(tickers) > limits.PCA_VARIABLES:
            raise TooLarge(
                f"A PCA takes at most {limits.PCA_VARIABLES:,} tickers and there are "
                f"{len(tickers):,}. Choose fewer tickers."
            )
        start, end = _period(tickers, start, end)
        left_out = {
            one.ticker: f"Its bars run from {one.first_date} to {one.last_date}, which doesn't "
            f"span {start} to {end}. Choose another period to include it."
            for one in tickers
            if one.first_date - start > _EDGE or end - one.last_date > _EDGE
        }
        return cls(start, end, left_out)

    def lineup(self, lengths: Sequence[int], frequency: Frequency) -> Lineup:
        """For histories of so many bars."""
        longest, weekly = max(lengths, default=0), frequency == "weekly"
        return Lineup(self.start, self.end, count=len(lengths), longest=longest, weekly=weekly)

    def panel(self, lineup: Lineup) -> Panel:
        panel = lineup.panel()
        left_out = self.left_out | panel.left_out
        if len(panel.names) < 2:
            reasons = "".join(f" {symbol}: {why}" for symbol, why in list(left_out.items())[-3:])
            raise BadInput(f"A PCA needs two tickers with returns on common dates.{reasons}")
        return replace(panel, left_out=left_out)


def frequency_for(calendars: Iterable[str]) -> Frequency:
    """Daily returns understate the link between markets that close hours apart."""
    closes = [calendar_named(name).usual_close for name in set(calendars)]
    return "weekly" if closes and max(closes) - min(closes) > _SAME_CLOSE else "daily"


def _period(rows: Sequence[Extent], start: date | None, end: date | None) -> tuple[date, date]:
    """Ends where most histories still run, and starts as early as any two of those allow."""
    earliest, latest = start or date.min, end or date.max
    inside = [row for row in rows if row.last_date >= earliest and row.first_date <= latest]
    if len(inside) < 2:
        raise BadInput(
            f"A PCA needs two tickers with bars in the range asked for, and there are "
            f"{len(inside)}. Add tickers or widen the range."
        )
    ends = sorted(row.last_date for row in inside)
    end = min(latest, ends[min(len(ends) // 2, len(ends) - 2)])
    starts = sorted(row.first_date for row in inside if end - row.last_date <= _EDGE)
    wanted = start or date.fromordinal(max(1, end.toordinal() - _DEFAULT_DAYS))
    return max(wanted, starts[1]), end
