"""The prices that move a portfolio, with their returns lined up on its own trading days."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from tickcone.arrays import Days, Floats, Mask, Matrix, Vector
from tickcone.models.history import History
from tickcone.portfolio.valuation import STALE_DAYS, Position, Valuation, closes_on
from tickcone.prices.bars import HOLE, Bars
from tickcone.prices.calendars import EVERY_DAY, WEEKDAYS, calendar_named
from tickcone.prices.exchanges import is_currency_pair
from tickcone.prices.series import PriceSeries

LEAST_DAYS = 250  # A portfolio of new listings gets this much of a past, which is then estimated.


@dataclass(frozen=True)
class Exposures:
    """A factor is a holding's price or an exchange rate. Arrays run over factors, then days."""

    factors: Sequence[PriceSeries]
    calendar_name: str
    days: Days
    # Prices are the last ones up to these: the days, but for a coin's weekend after the last.
    cutoffs: Days
    returns: Matrix  # logarithmic; NaN where the factor has no prices
    positions: Sequence[Position] = ()

    @classmethod
    def of(cls, valuation: Valuation) -> Self:
        """Needs a position that can move. No ticker outside the portfolio has any part in it."""
        symbols = sorted({leg.symbol for position in valuation.moving for leg in position.legs})
        factors = [valuation.quotes.series[symbol] for symbol in symbols]
        name = main_calendar(valuation)
        dates = [series.bars.date for series, _ in valuation.leading]
        first, last = min(one[0] for one in dates), max(one[-1] for one in dates)
        days = calendar_named(name).days_between(first - 2 * LEAST_DAYS, last)
        has_a_bar = np.zeros((last - days[0]).astype(int) + 1, bool)
        for own in dates:
            has_a_bar[(own - days[0]).astype(int)] = True
        traded = has_a_bar[(days - days[0]).astype(int)]
        traded[-1] = True
        if (lacking := LEAST_DAYS - traded.sum()) > 0:
            traded[np.flatnonzero(days < first)[-lacking:]] = True
        days = days[traded]
        cutoffs = np.append(days[:-1], last)
        returns = np.array([returns_on(series.bars, cutoffs) for series in factors])
        return cls(factors, name, days, cutoffs, returns, valuation.moving)

    def holding_only(self, positions: Sequence[Position]) -> Self:
        used = {leg.symbol for position in positions for leg in position.legs}
        rows = [row for row, series in enumerate(self.factors) if series.symbol in used]
        factors = [self.factors[row] for row in rows]
        return replace(self, factors=factors, returns=self.returns[rows], positions=positions)

    def until(self, stop: int) -> Self:
        days = slice(stop)
        return replace(
            self, days=self.days[days], cutoffs=self.cutoffs[days], returns=self.returns[:, days]
        )

    @property
    def gross(self) -> float:
        return sum(abs(position.value) for position in self.positions)

    @property
    def closes_apart(self) -> bool:
        """Whether the same news can reach two factors' closes on different days."""
        return len({series.calendar_name for series in self.factors}) > 1

    def as_one_ticker(self, growth: Floats) -> History:
        """The history of a price that changes by these shares each day."""
        close = np.exp(np.log1p(growth.clip(-0.9)).cumsum().clip(-300, 300))
        unknown, calendar = np.full(len(close), np.nan), calendar_named(self.calendar_name)
        return History(
            Bars(self.days, unknown, unknown, unknown, close, unknown),
            calendar.closing_moments(self.days),
            trading_days=self.days,
            sessions_a_year=365 if self.calendar_name == EVERY_DAY else 252,
            is_currency=all(is_currency_pair(series.symbol) for series in self.factors),
        )

    @cached_property
    def powers(self) -> list[dict[int, int]]:
        """For each position, the power of each of its factors, by row."""
        rows = {series.symbol: row for row, series in enumerate(self.factors)}
        found = []
        for position in self.positions:
            powers: Counter[int] = Counter()
            for symbol, power in position.legs:
                powers[rows[symbol]] += power
            found.append(dict(powers))
        return found

    def derivatives(self) -> tuple[Vector, Vector]:
        """The value's first and second derivative by each factor's log price, in money."""
        slope, curvature = np.zeros((2, len(self.factors)))
        for position, powers in zip(self.positions, self.powers, strict=True):
            for row, power in powers.items():
                slope[row] += position.value * power
                curvature[row] += position.value * power**2
        return slope, curvature

    def log_moves(self, moves: Floats) -> Iterator[Floats]:
        """Each position's log move, given the factors', which are shaped (factor, …)."""
        for powers in self.powers:
            yield np.sum([power * moves[row] for row, power in powers.items()], axis=0)

    def gains(self, moves: Floats) -> Iterator[Floats]:
        """The same in money."""
        for position, move in zip(self.positions, self.log_moves(moves), strict=True):
            yield position.value * np.expm1(move)

    def total_gain(self, moves: Floats) -> Floats:
        return reduce(np.add, self.gains(moves))

    def priced(self) -> Mask:
        """Whether all of a position's prices are known, shaped (position, day)."""
        known = ~np.isnan(self.returns)
        return np.array([known[list(powers)].all(axis=0) for powers in self.powers])

    def share_of_gross(self, chosen: Mask) -> Vector:
        sizes = np.abs([position.value for position in self.positions])
        share: Vector = sizes @ chosen / sizes.sum()
        return share


def main_calendar(valuation: Valuation) -> str:
    """That of the exchange where most of the money is. Coins set it only among themselves."""
    sizes: dict[str, float] = {}
    for series, size in valuation.leading:
        sizes[series.calendar_name] = sizes.get(series.calendar_name, 0) + size
    return max(sizes, key=lambda name: (name != EVERY_DAY, name != WEEKDAYS, sizes[name], name))


def returns_on(bars: Bars, days: Days) -> Vector:
    """Zero on the ticker's own holidays; NaN outside its history, and across a hole in it."""
    returns = np.diff(np.log(closes_on(bars, days)), prepend=np.nan)
    for hole in np.flatnonzero(np.diff(bars.date) > HOLE):
        start, end = np.searchsorted(days, [bars.date[hole] + 1, bars.date[hole + 1]])
        returns[start : end + 1] = np.nan
    if bars.date[-1] < days[-1] - STALE_DAYS:
        returns[np.searchsorted(days, bars.date[-1]) + 1 :] = np.nan
    return returns
