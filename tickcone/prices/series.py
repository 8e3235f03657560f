"""One ticker's bars, with what it takes to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

import numpy as np

from tickcone.arrays import Mask, Vector
from tickcone.prices.bars import Action, Bars
from tickcone.prices.calendars import Calendar, calendar_named
from tickcone.prices.exchanges import pays_nothing
from tickcone.prices.periods import Periods
from tickcone.prices.reports import Report
from tickcone.prices.scaling import payout_falls
from tickcone.prices.symbols import is_simulated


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
    # The days on which `actions` has every payout that the closes don't already hold.
    payouts_known: Periods = field(default=Periods(), kw_only=True)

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

    def unknown_payouts(self) -> Mask:
        """The bars for which nobody can say what a holder was paid since the bar before."""
        days, symbol = self.bars.date, self.symbol.upper()
        if not any(action.kind == "dividend" for action in self.actions):
            if pays_nothing(symbol) or is_simulated(symbol):
                return np.zeros(len(days), bool)
            if symbol.startswith("^"):  # An index's members pay, but no source lists that.
                return np.ones(len(days), bool)
        return ~self.payouts_known.holds_all_up_to(days)

    def reinvestment_scale(self) -> Vector:
        """Close × this grows like a holding that reinvests each dividend at its ex-date's close."""
        dividends = [action for action in self.actions if action.kind == "dividend"]
        log_shares = np.cumsum(payout_falls(self.bars, dividends))
        scale: Vector = np.exp(log_shares - log_shares[-1])
        return scale
