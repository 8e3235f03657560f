"""The mood of the whole watchlist, as it was known at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tickcone.arrays import Floats, Moments, places_after
from tickcone.models.history import History
from tickcone.models.ordinary import traded_days
from tickcone.models.returns import daily_returns, ewma, variance

MOODS = ("move", "trend", "volatility_of_days", "volatility_of_weeks")
# A ticker's last bar speaks for it over a long weekend, but not after it has stopped trading.
SHELF_LIFE = np.timedelta64(5, "D")


@dataclass(frozen=True)
class Market:
    """From each moment on: the summed moods of the tickers then trading, and their number."""

    moments: Moments
    totals: Floats  # (mood + 1, moment + 1); the first column is for the time before any close

    def mood_at(self, closed_at: Moments, returns: Floats) -> Floats:
        """The mean mood known at each close. Where nothing is known, that of these `returns`."""
        totals = self.totals.take(places_after(self.moments, closed_at), axis=1)
        mood: Floats = totals[:-1] / np.maximum(totals[-1], 1)
        return mood if totals[-1].all() else np.where(totals[-1] > 0, mood, mood_of(returns))


def mood_of(returns: Floats) -> Floats:
    """Shaped (mood, bar): the day's move, the recent trend, and volatility against its past."""
    fast, recent, slow = (variance(returns, half_life) for half_life in (3, 20, 250))
    move = returns / np.sqrt(recent)
    ratios = np.log([fast / recent, recent / slow]).clip(-4, 4)
    return np.vstack([move, 5 * ewma(move, 10), ratios])


def market_of(pool: Sequence[History]) -> Market:
    """Orders bars by the moment they closed: New York's Tuesday is the future for Zurich's."""
    pool = [traded_days(history)[0] for history in pool]
    spans = [(history.closed_at, _expiry(history.closed_at)) for history in pool]
    # Sorted by hand: np.unique is ten times slower on dates.
    minutes = np.sort(np.concatenate([np.empty(0, "datetime64[m]"), *chain(*spans)]).view(np.int64))
    moments = minutes[np.diff(minutes, prepend=minutes[:1] - 1) > 0].view("datetime64[m]")
    totals = np.zeros((len(MOODS) + 1, len(moments) + 1))
    for history, (start, end) in zip(pool, spans, strict=True):
        if len(start):
            # Before the first bar, then each bar's time and the time from its expiry to the next.
            stretches = np.zeros((len(totals), 2 * len(start) + 1))
            stretches[:-1, 1::2] = mood_of(daily_returns(history.bars.close).astype(np.float32))
            stretches[-1, 1::2] = 1
            edges = places_after(moments, np.column_stack([start, end]).ravel())
            totals += stretches.repeat(np.diff(edges, prepend=0, append=totals.shape[1]), axis=1)
    return Market(moments, totals.astype(np.float32))


def _expiry(closed_at: Moments) -> Moments:
    """When each bar stops counting: at the next one, or at the end of its shelf life."""
    expiry: Moments = closed_at + SHELF_LIFE
    expiry[:-1] = np.minimum(expiry[:-1], closed_at[1:])
    return expiry


NO_MARKET = market_of([])
