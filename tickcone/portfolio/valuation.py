"""What a portfolio holds, and what each part is worth in its base currency."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from math import prod

import numpy as np

from tickcone.arrays import Days, Vector
from tickcone.portfolio.rates import Leg, pairs_to_fetch, routes, whole_currency
from tickcone.prices.bars import Bars
from tickcone.prices.series import PriceSeries

STALE_DAYS = 7  # A price this far behind the portfolio's newest is no longer a holiday's.


@dataclass(frozen=True)
class Portfolio:
    """Quantities by symbol, negative if short; and cash by currency, negative if borrowed."""

    currency: str
    quantities: Mapping[str, float]
    cash: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Quotes:
    """The prices of holdings and exchange rates, and the unit that each holding is quoted in."""

    series: Mapping[str, PriceSeries]
    units: Mapping[str, str | None]

    def route(self, source: str, target: str) -> tuple[Leg, ...] | None:
        """The first of the routes whose rates are about as fresh as any's."""
        usable = {
            legs: min((self.series[leg.symbol].bars.date[-1] for leg in legs), default=None)
            for legs in routes(source, target, self.series)
            if all(self.series[leg.symbol].bars.close[-1] > 0 for leg in legs)
        }
        newest = max(filter(None, usable.values()), default=None)
        fresh = (
            legs
            for legs, day in usable.items()
            if not (day and newest and day < newest - STALE_DAYS)
        )
        return next(fresh, None)

    def product(self, legs: tuple[Leg, ...], day: date | None = None) -> float:
        """Of the last closes, or those up to `day`. Before its first, a price counts at that."""

        def close(bars: Bars) -> float:
            if day is None:
                return float(bars.close[-1])
            usable = np.flatnonzero(bars.close > 0)
            later = int(np.searchsorted(bars.date[usable], np.datetime64(day), side="right"))
            return float(bars.close[usable[max(later - 1, 0)]])

        return prod(close(self.series[symbol].bars) ** power for symbol, power in legs)

    def converted(
        self, amount: float, unit: str, target: str, day: date | None = None
    ) -> float | None:
        currency, size = whole_currency(unit)
        route = self.route(currency, target)
        return None if route is None else amount * size * self.product(route, day)

    def price(self, symbol: str, base: str, day: date | None = None) -> float | None:
        """Of one share, in the base currency. None if it has no price, or there is no rate."""
        if symbol not in self.series or self.series[symbol].bars.close[-1] <= 0:
            return None
        close = self.product((Leg(symbol, 1),), day)
        return self.converted(close, self.units.get(symbol) or base, base, day)


@dataclass(frozen=True)
class Position:
    """A holding, or cash in one currency. Its value moves as the product of its `legs`."""

    name: str
    quantity: float
    value: float
    legs: tuple[Leg, ...]
    unit: str
    is_cash: bool = False


@dataclass(frozen=True)
class Valuation:
    currency: str
    positions: list[Position]
    excluded: dict[str, str]  # what has no value, by name, with the reason
    quotes: Quotes

    @cached_property
    def value(self) -> float:
        return sum(position.value for position in self.positions)

    @cached_property
    def gross(self) -> float:
        """The size of all that can move: longs, shorts and foreign cash."""
        return sum(abs(position.value) for position in self.moving)

    @cached_property
    def moving(self) -> list[Position]:
        return [position for position in self.positions if position.legs]

    @cached_property
    def leading(self) -> list[tuple[PriceSeries, float]]:
        """What sets the calendar, with its size: the holdings or, with none, the cash's rates."""
        left = [position for position in self.moving if position.value] or self.moving
        held = [position for position in left if not position.is_cash] or left
        return [(self.quotes.series[one.legs[0].symbol], abs(one.value)) for one in held]

    @cached_property
    def as_of(self) -> date | None:
        return max((series.last_date for series, _ in self.leading), default=None)

    def weight(self, position: Position) -> float | None:
        """Its share of the net value; None where that is near or below zero."""
        return position.value / self.value if self.has_net_value else None

    @property
    def has_net_value(self) -> bool:
        return self.value > 0.05 * self.gross

    @property
    def capital(self) -> float:
        """What gains are measured against: the net value, or the gross where there is none."""
        return self.value if self.has_net_value else self.gross

    def gains_since(
        self, day: date | Mapping[str, date], until: date | None = None
    ) -> dict[str, float]:
        """What each of today's positions has gained since that day's close, or each price's own."""
        at, gains = self.quotes.product, {}
        days = dict.fromkeys(self.quotes.series, day) if isinstance(day, date) else day
        for one in self.moving:
            then = prod(at((leg,), days[leg.symbol]) for leg in one.legs)
            gains[one.name] = one.value * (at(one.legs, until) - then) / at(one.legs)
        return gains


def closes_on(bars: Bars, days: Days) -> Vector:
    """The last close up to each day; NaN before the first, or if it is not above zero."""
    closes: Vector = np.append(np.nan, bars.close)[np.searchsorted(bars.date, days, side="right")]
    closes[closes <= 0] = np.nan
    return closes


def cash_name(currency: str) -> str:
    return f"{currency} cash"


def value_of(portfolio: Portfolio, quotes: Quotes) -> Valuation:
    """Each part at its newest close and exchange rate. An unknown unit counts as the base."""
    base, positions, excluded = portfolio.currency, [], {}
    known_routes: dict[str, tuple[Leg, ...] | None] = {}

    def add(name: str, quantity: float, unit: str, own: tuple[Leg, ...]) -> None:
        currency, size = whole_currency(unit)
        if currency not in known_routes:
            known_routes[currency] = quotes.route(currency, base)
        if (route := known_routes[currency]) is None:
            pairs = " and ".join(pairs_to_fetch(currency, base, quotes.series))
            remedy = f"Add the prices of {pairs}." if pairs else "Its last close is not above zero."
            excluded[name] = f"There is no rate from {currency} to {base}. {remedy}"
            return
        value = quantity * size * quotes.product(own + route)
        positions.append(Position(name, quantity, value, own + route, unit, is_cash=not own))

    for symbol, quantity in portfolio.quantities.items():
        if symbol not in quotes.series:
            excluded[symbol] = "It has no prices. Refresh or import them."
        elif quotes.series[symbol].bars.close[-1] <= 0:
            excluded[symbol] = "Its last close is not above zero."
        else:
            add(symbol, quantity, quotes.units.get(symbol) or base, (Leg(symbol, 1),))
    for currency, amount in portfolio.cash.items():
        add(cash_name(currency), amount, currency, ())
    return Valuation(base, positions, excluded, quotes)
