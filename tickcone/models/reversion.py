"""How far a ticker's moves are undone again, or carried on: its variance ratio."""

import math
from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Vector
from tickcone.models.returns import decayed_sum, variance

REVERSION_HALF_LIFE = 1500  # bars
REVERSION_PRIOR = 0.07  # how far a ticker's log ratio usually lies from zero
# A long trend is mostly a run of luck, so a log ratio above zero counts only past this.
LUCKY_TREND = 0.5


def reversion_factor(returns: Vector, horizons: Sequence[int]) -> Floats:
    """The size of k-day moves over that which the daily ones imply, shaped (bar, horizon).

    It is far below one where moves are undone, as for a pegged coin, a fund that saw-tooths around
    its payouts, or a thin share that bounces between bid and ask.
    """
    moves = returns / np.sqrt(variance(returns, 120))
    bars, days = np.arange(len(moves), dtype=np.float32), np.array(horizons, np.float32)[:, None]
    totals = np.cumsum([moves, moves**2], axis=1, dtype=float)
    sizes = np.empty((2, len(horizons), len(moves)), np.float32)
    for row, horizon in enumerate(horizons):
        sizes[:, row, :horizon] = totals[:, :horizon] - totals[:, :1]
        sizes[:, row, horizon:] = totals[:, horizon:] - totals[:, :-horizon]
    # A normal move's mean size is 0.8 of its standard deviation.
    sizes[0], sizes[1] = np.abs(sizes[0]), 0.8 * np.sqrt(sizes[1])
    seen, implied = decayed_sum(sizes, 0.5 ** (1 / REVERSION_HALF_LIFE)) + 1e-9
    log_ratio = np.log(seen / implied) * (days > 1)
    # The variance of that estimate for a random walk.
    noise = 0.43 * days / np.minimum(bars + 1, 2 * REVERSION_HALF_LIFE / math.log(2))
    # A ratio that chance can't explain widens the prior, and so is believed almost in full.
    prior = REVERSION_PRIOR**2 * (1 + log_ratio**2 / (noise + REVERSION_PRIOR**2))
    log_ratio *= prior / (prior + noise)
    factor: Floats = np.exp(log_ratio - log_ratio.clip(0, LUCKY_TREND)).T
    return factor
