"""One ticker's bars, with what it takes to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

import numpy as np

from tickcone.arrays import Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.calendars import Calendar, calendar_named
from tickcone.prices.reports import Report


class Extent(Protocol):
    """The dates that a ticker covers. Choices among tickers need no more, so none is loaded."""

    @property
    def ticker(self) -> str: ...
    @property
    def first_date(self) -> date: ...
    @property
    def last_date(self) -> date: ...


@dataclass(frozen=True)
class PriceSeries:
    """At least one bar, the splits and dividends, and the name of the trading calendar."""

    symbol: str
    calendar_name: str
    bars: Bars
    actions: Sequence[Action]
    reports: Sequence[Report] = field(default=(), kw_only=True)  # distinct, and in order

    @property
    def calendar(self) -> Calendar:
        """Slow on its first use in a process, so keep it off an event loop."""
        return calendar_named(self.calendar_name)

    @property
    def ticker(self) -> str:
        return self.symbol

    @property
    def first_date(self) -> date:
        return self.bars.date[0].astype(date)  # type: ignore[no-any-return]

    @property
    def last_date(self) -> date:
        return self.bars.date[-1].astype(date)  # type: ignore[no-any-return]

    def reinvestment_scale(self) -> Vector:
        """Close × this grows like a holding that reinvests each dividend at its ex-date's close."""
        bars = self.bars
        dividends = [action for action in self.actions if action.kind == "dividend"]
        at = np.searchsorted(bars.date, np.array([one.date for one in dividends], "datetime64[D]"))
        paid = np.bincount(at, [one.value for one in dividends], len(bars) + 1)[:-1]
        yields = np.divide(paid, bars.close, out=np.zeros(len(bars)), where=bars.close > 0)
        log_shares = np.cumsum(np.log1p(yields))
        scale: Vector = np.exp(log_shares - log_shares[-1])
        return scale
