"""What Yahoo shows on the measured night and on those before it.

Only the first 50 tickers have prices of their own. Every other one repeats one of them.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from benchmarks.bench import clustered_walk
from tests.generated import bars_of, trading_days
from tests.standins.yahoo import Earnings, Listing
from tickcone.prices.calendars import calendar_named
from tickcone.prices.deadlines import closed_days_after
from tickcone.prices.exchanges import NEW_YORK

ORIGINALS = 50
FALLING = 5  # The first so many lose a tenth on the newest day.
QUARTER = 63


def newest_close():
    """Half an hour ago, so that its bar is final."""
    now = datetime.now(UTC) - timedelta(minutes=30)
    return closed_days_after(NEW_YORK, now.date() - timedelta(10), now)[-1]


def after_the_close(day, hours):
    return pd.Timestamp(f"{day} 16:00", tz="America/New_York") + pd.Timedelta(hours=hours)


class Market:
    def __init__(self, tickers, bars):
        self.days = trading_days(bars, end=newest_close())
        self.originals = [f"T{seed}" for seed in range(min(tickers, ORIGINALS))]
        # The copies sort last, so the model learns from the same 48 at any size.
        self.original_of = {
            f"{'T' if n < ORIGINALS else 'U'}{n}": f"T{n % ORIGINALS}" for n in range(tickers)
        }
        self.reports_sooner = self.originals[-1]  # Tonight it names a day in the coming week.

    def copies_of(self, original):
        return [one for one, its in self.original_of.items() if its == original != one]

    def show(self, yahoo, days_ago=0):
        """Earlier nights have only the originals."""
        for seed, symbol in enumerate(self.originals):
            listing, earnings = self._listing(seed, days_ago), self._earnings(seed, days_ago)
            for name in [symbol] if days_ago else [symbol, *self.copies_of(symbol)]:
                yahoo.listings[name], yahoo.earnings[name] = listing, earnings

    def _listing(self, seed, days_ago):
        closes = clustered_walk(len(self.days), 1000 + seed).close
        closes = (100 * closes / closes[-1]).round(8)
        if seed < FALLING:
            closes[-1] = 0.9 * closes[-2]
        bars = bars_of(closes, self.days)[: len(closes) - days_ago]
        paying = bars[seed % QUARTER + 1 :: QUARTER] if seed % 3 else bars[:0]
        return Listing(
            bars, dividends=dict(zip(paying.date, (paying.close / 200).tolist(), strict=True))
        )

    def _earnings(self, seed, days_ago):
        """A day apart from ticker to ticker. The second reported the evening before the newest."""
        ahead = calendar_named(NEW_YORK).days_after(self.days[-1].item(), 2 * QUARTER)
        days = np.concatenate([self.days, ahead])
        is_sooner = self.originals[seed] == self.reports_sooner
        place = ORIGINALS - 1 if is_sooner else seed  # so that its last report is weeks ago
        quarters = days[(len(self.days) - 3 + place) % QUARTER :: QUARTER]
        shown_on = self.days[-1 - days_ago]
        past, coming = quarters[quarters < shown_on][-100:], quarters[quarters >= shown_on][:1]
        earnings = Earnings(
            *([after_the_close(day, 1) for day in one] for one in (past, [], coming))
        )
        if not is_sooner:
            return earnings
        return replace(earnings, coming=[after_the_close(ahead[40 if days_ago else 4], 1)])
