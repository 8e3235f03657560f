"""A day's variance as its high, low and open tell it, which is steadier than its squared return."""

import numpy as np

from tickcone.arrays import Vector
from tickcone.models.returns import daily_returns, ewma
from tickcone.prices.bars import Bars

MATCHING_HALF_LIFE = 500  # bars


def variance_by_range(bars: Bars) -> Vector:
    """The gap's square plus Parkinson's estimate, scaled to match the squared returns.

    Those stand in where a bar has no sound range.
    """
    returns = daily_returns(bars.close)
    with np.errstate(all="ignore"):
        span = np.log(bars.high / bars.low)
        gap = np.log(bars.open / np.append(bars.open[:1], bars.close[:-1]))
    sound = (span > 0) & (span < 2) & (np.abs(gap) < 1)
    by_range = np.where(sound, gap**2 + span**2 / (4 * np.log(2)), 0)
    matched, measured = ewma(np.array([sound * returns**2, by_range]), MATCHING_HALF_LIFE)
    return np.where(sound, by_range * matched / np.maximum(measured, 1e-12), returns**2)
