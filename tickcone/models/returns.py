"""Returns and running averages. Each value uses its own bar and earlier ones only."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Vector

# Flat prices still get a band, and one absurd bar can't overflow a 250-day one.
MIN_VARIANCE = 1e-10
MAX_RETURN = 1.0


def daily_returns(close: Vector) -> Vector:
    """Log returns, capped in size, for measuring volatility. The first bar's is zero."""
    log_close = np.log(close)
    return np.diff(log_close, prepend=log_close[:1]).clip(-MAX_RETURN, MAX_RETURN)


def outcomes(close: Vector, origins: Indices, horizons: Sequence[int]) -> Matrix:
    """The log returns that followed, shaped (origin, horizon); NaN past the last bar."""
    log_close = np.append(np.log(close), np.nan)
    ends = np.minimum(origins[:, None] + np.array(horizons), len(close))
    moves: Matrix = log_close[ends] - log_close[origins, None]
    return moves


def decayed_sum(values: Floats, decay: float) -> Floats:
    """y(t) = x(t) + decay·y(t−1) along the last axis, in log₂(n) passes that double their reach."""
    total, reach = values.copy(), 1
    while reach < total.shape[-1] and decay > 1e-17:
        total[..., reach:] += decay * total[..., :-reach]
        reach, decay = 2 * reach, decay * decay
    return total


def ewma(values: Floats, half_life: float) -> Floats:
    """The exponentially weighted mean, with weights that sum to one from the first bar on."""
    decay = 0.5 ** (1 / half_life)
    mean: Floats = decayed_sum(values, decay) * (1 - decay)
    early = mean[..., : int(55 * half_life)]  # later, the missing weight is lost in rounding
    early /= -np.expm1(np.log(decay) * np.arange(1, early.shape[-1] + 1))
    return mean


def variance(returns: Floats, half_life: float) -> Floats:
    return np.maximum(ewma(returns**2, half_life), MIN_VARIANCE)


def reverting_variance(
    now: Floats, usual: Floats, half_life: float, horizons: Sequence[int]
) -> Floats:
    """Summed daily variance, shaped (origin, horizon), as it drifts from `now` back to `usual`."""
    days = np.array(horizons)
    decay = 0.5 ** (1 / half_life)
    lasting = (1 - decay**days) / (1 - decay)
    return np.add(np.outer(now, lasting), np.outer(usual, days - lasting))
