"""When in its day a close is fixed. Currencies have no closing bell, so each source chooses."""

import numpy as np

from tickcone.prices.bars import Bars
from tickcone.prices.exchanges import is_currency_pair

_BARS_JUDGED = 60


def fixed_early(symbol: str, bars: Bars) -> np.timedelta64:
    """How long before its day's end a close may have been fixed: a day, or not at all.

    A close that is fixed as the day ends lies next to the following open, and one that is fixed as
    the day begins lies next to its own. Without opens, assuming the early one can leak nothing.
    """
    recent = bars[-_BARS_JUDGED:]
    to_next_open = np.abs(recent.open[1:] - recent.close[:-1])
    to_own_open = np.abs(recent.open - recent.close)[:-1]
    fixed_at_the_end = 2 * (to_next_open < to_own_open).sum() > len(recent)
    return np.timedelta64(24 * 60 if is_currency_pair(symbol) and not fixed_at_the_end else 0, "m")
