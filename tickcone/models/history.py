"""A ticker's past as forecasters read it, and the tickers that a pooled model learns from."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import TypeVar

import numpy as np

from tickcone.arrays import Matrix, Moments
from tickcone.errors import BadInput
from tickcone.prices.bars import Bars
from tickcone.prices.fixing import fixed_early
from tickcone.prices.series import Extent, PriceSeries

MIN_BARS = 60
POOL_SIZE = 48  # keeps training time and memory the same for any watchlist
AT_THE_CLOSE = np.timedelta64(0, "m")

Ticker = TypeVar("Ticker", bound=Extent)


@dataclass(frozen=True)
class History:
    """One ticker's past. Every close is above zero; the other columns may hold anything."""

    bars: Bars
    closed_at: Moments
    # Outside series, shaped (bar, series), each as known on that bar's day.
    factors: Matrix | None = None
    # How long before `closed_at` the close may have been fixed. What came since is its future.
    fixed_early: np.timedelta64 = AT_THE_CLOSE

    def before(self, day: np.datetime64 | None) -> "History":
        """The part dated before `day`; all of it for None."""
        rows = slice(None if day is None else np.searchsorted(self.bars.date, day))
        factors = None if self.factors is None else self.factors[rows]
        return History(self.bars[rows], self.closed_at[rows], factors, self.fixed_early)


def history_of(series: PriceSeries, factors: Matrix | None = None) -> History:
    """The last unbroken run of closes above zero, because forecasts are of daily percentages."""
    bars, since = series.bars.since_last_hole(), ""
    if len(bars) < len(series.bars):
        since = f" since the gap in its prices that ends on {bars.date[0]}"
    if len(unusable := np.flatnonzero(bars.close <= 0)):
        since = f" since its close at or below zero on {bars.date[unusable[-1]]}"
        bars = bars[unusable[-1] + 1 :]
    if len(bars) < MIN_BARS:
        raise BadInput(
            f"{series.symbol} has {len(bars)} bars{since}, and a forecast needs {MIN_BARS}. "
            "Add more history."
        )
    closed_at = series.calendar.closing_moments(bars.date)
    if early := fixed_early(series.symbol, series.bars):
        unknown = np.full(len(bars), np.nan)  # The day's range comes after its close.
        bars = replace(bars, open=unknown, high=unknown, low=unknown)
    return History(bars, closed_at, None if factors is None else factors[-len(bars) :], early)


def usable_histories(members: Iterable[PriceSeries]) -> dict[str, History]:
    """The history of each symbol that has one. Forecasting any other gives the reason."""
    histories = {}
    for series in members:
        with suppress(BadInput):
            histories[series.symbol] = history_of(series)
    return histories


def choose_pool(tickers: Sequence[Ticker], as_of: date | None = None) -> list[Ticker]:
    """Those still trading about `as_of`, oldest first: nothing later than that day decides.

    By default `as_of` is the day of the newest bar. The answer is in the order of the symbols.
    """
    as_of = as_of or max(one.last_date for one in tickers)
    recent = as_of - timedelta(days=min(365, as_of.toordinal() - 1))
    ranked = sorted(tickers, key=lambda one: (one.last_date < recent, one.first_date, one.ticker))
    return sorted(ranked[:POOL_SIZE], key=lambda one: one.ticker)
