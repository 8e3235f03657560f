"""What Yahoo shows of a market at each moment, with the gaps that it has been seen to leave."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd

from tests.generated import random_walk
from tests.standins.yahoo import Listing
from tickcone.prices.bars import Bars

HOUR = timedelta(hours=1)


@dataclass
class Market:
    """`gap(end, next_start, chance)` is the time during which a finished day's close is null."""

    calendar: str
    zone: str
    opens: str
    ends: str
    instrument: str
    gap: object = None
    fixed: str | None = None  # when the close is known, if that is before the session ends

    def at(self, day, clock):
        return pd.Timestamp(f"{day} {clock}", tz=self.zone)

    def known_at(self, day):
        return self.at(day, self.fixed or self.ends)

    def bars(self, seed, count=100):
        return random_walk(count, seed, end="2024-07-05", calendar=self.calendar)

    def listing(self, bars, now, seed):
        local = np.datetime64(pd.Timestamp(now).tz_convert(self.zone).date())
        shown = bars[bars.date <= local]
        shown = shown[:-1] if self.at(shown.date[-1], self.opens) > now else shown
        values = shown.values()
        for row in (len(shown) - 2, len(shown) - 1):
            day = shown.date[row]
            end = self.at(day, self.ends)
            if now < end:
                values[3, row] *= 1.003
            elif self.gap and row + 1 < len(bars):
                chance = np.random.default_rng([seed, row]).random()
                first, last = self.gap(end, self.at(bars.date[row + 1], self.opens), chance)
                values[:, row] = np.nan if first <= now < last else values[:, row]
        start, end = (int(self.at(day, clock).timestamp()) for clock in (self.opens, self.ends))
        return Listing(
            Bars(shown.date, *values),
            zone=self.zone,
            opens_at=self.opens,
            instrument=self.instrument,
            session=(start, end, min(int(now.timestamp()), end) + 1),
        )


US_SHARE = Market(
    "XNYS",
    "America/New_York",
    "09:30:00",
    "16:00:00",
    "EQUITY",
    lambda end, _, chance: (end + 4.1 * HOUR, end + (4.4 + chance) * HOUR),
)
WARSAW_SHARE = Market(
    "XWAR",
    "Europe/Warsaw",
    "09:00:00",
    "17:00:00",
    "EQUITY",
    lambda end, next_start, chance: (end, next_start + chance * HOUR),
)
FUTURE = replace(
    US_SHARE, opens="00:00:00", ends="23:59:00", instrument="FUTURE", gap=None, fixed="13:30:00"
)
COIN = Market(
    "24/7",
    "UTC",
    "00:00:00",
    "23:59:00",
    "CRYPTOCURRENCY",
    lambda end, _, chance: (end, end + (1 + 2 * chance) * HOUR),
)
CURRENCY = Market("24/5", "Europe/London", "00:00:00", "23:59:00", "CURRENCY", fixed="00:00:00")
