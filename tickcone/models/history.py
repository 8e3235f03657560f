"""A ticker's past as forecasters read it, and the tickers that a pooled model learns from."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import date, timedelta
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from tickcone import limits
from tickcone.arrays import Days, Indices, Mask, Matrix, Moments, places_after
from tickcone.errors import BadInput
from tickcone.models.schedule import NO_REPORTS, Schedule
from tickcone.models.usable import forecastable
from tickcone.prices.bars import Bars
from tickcone.prices.calendars import EVERY_DAY
from tickcone.prices.exchanges import is_currency_pair
from tickcone.prices.fixing import fixed_early
from tickcone.prices.reports import BY_RHYTHM, with_expected
from tickcone.prices.series import Extent, PriceSeries

POOL_SIZE = 48  # keeps training time and memory the same for any watchlist
AT_THE_CLOSE = np.timedelta64(0, "m")

Ticker = TypeVar("Ticker", bound=Extent)
Derivation = TypeVar("Derivation", bound=Callable[..., Any])


def once_per_history(derive: Derivation) -> Derivation:
    """Keeps the latest answer with the history that is the first argument. Nobody may change it.

    A backtest's folds, and a model and its validator, then share what follows from the bars alone.
    The answer must not hold that history, which only the garbage collector could then free.
    """

    @wraps(derive)
    def recall(history: "History", *others: object) -> Any:
        kept = history.derived.get(derive)
        if not kept or list(map(id, kept[0])) != list(map(id, others)):
            kept = history.derived[derive] = others, derive(history, *others)
        return kept[1]

    return cast(Derivation, recall)


@dataclass(frozen=True)
class History:
    """One ticker's past. Every close is above zero; the other columns may hold anything."""

    bars: Bars
    closed_at: Moments
    # Outside series, shaped (bar, series), each as known on that bar's day.
    factors: Matrix | None = None
    # How long before `closed_at` the close may have been fixed. What came since is its future.
    fixed_early: np.timedelta64 = AT_THE_CLOSE
    _: KW_ONLY
    trading_days: Days  # of its calendar, from the first bar to well past the last
    schedule: Schedule = NO_REPORTS
    # For the newest bar, which knows every date given, and expects reports in their long gaps.
    live_schedule: Schedule = NO_REPORTS
    sessions_a_year: int = 252
    is_currency: bool = False
    derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"derived": {}}

    @property
    def live(self) -> "History":
        """As the newest bar knows it."""
        live = replace(self, schedule=self.live_schedule)
        if self.live_schedule.date is self.schedule.date:  # The same reports moved the same bars.
            live.derived.update(self.derived)
        return live

    @property
    @once_per_history
    def sessions(self) -> Indices:
        """Each bar's place among the trading days."""
        return places_after(self.trading_days, self.bars.date) - 1

    @property
    def sessions_elapsed(self) -> Indices:
        """From the bar before to each bar; at least one."""
        sessions = self.sessions
        return np.diff(sessions, prepend=sessions[:1]).clip(min=1)

    def __getitem__(self, rows: slice | Mask) -> "History":
        return replace(
            self,
            bars=self.bars[rows],
            closed_at=self.closed_at[rows],
            factors=None if self.factors is None else self.factors[rows],
        )

    def before(self, day: np.datetime64 | None) -> "History":
        """The part dated before `day`; all of it for None."""
        return self[: None if day is None else np.searchsorted(self.bars.date, day)]


def history_of(series: PriceSeries, factors: Matrix | None = None) -> History:
    """The last run of bars whose percentage moves say something about the coming ones."""
    bars, calendar = forecastable(series), series.calendar
    # Far enough for the reports that may be expected after the last bar.
    days = calendar.days_between(bars.date[0], bars.date[-1] + 2 * limits.FORECAST_DAYS)
    if early := fixed_early(series.symbol, bars):
        unknown = np.full(len(bars), np.nan)  # The day's range comes after its close.
        bars = replace(bars, open=unknown, high=unknown, low=unknown)
    schedule = Schedule.of(series.reports, days) if series.reports else NO_REPORTS
    return History(
        bars,
        calendar.closing_moments(bars.date),
        None if factors is None else factors[-len(bars) :],
        early,
        trading_days=days,
        schedule=schedule,
        live_schedule=_live_schedule(series, schedule, days),
        sessions_a_year=365 if series.calendar_name == EVERY_DAY else 252,
        is_currency=is_currency_pair(series.symbol),
    )


def _live_schedule(series: PriceSeries, given: Schedule, days: Days) -> Schedule:
    reports = list(with_expected(series.reports, series.last_date))
    while reports and reports[-1].source == BY_RHYTHM:
        reports.pop()  # A schedule carries the rhythm on by itself.
    schedule = Schedule.of(reports, days) if len(reports) > len(series.reports) else given
    return schedule.all_known_by(series.bars.date[-1])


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
