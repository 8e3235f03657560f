"""Returns and running averages. Each value uses its own bar and earlier ones only."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Vector, outer

# Flat prices still get a band, and one absurd bar can't overflow a 250-day one.
MIN_VARIANCE = 1e-10
MAX_RETURN = 1.0


def daily_returns(close: Vector) -> Vector:
    """Log returns, capped in size, for measuring volatility. The first bar's is zero."""
    log_close = np.log(close)
    return np.diff(log_close, prepend=log_close[:1]).clip(-MAX_RETURN, MAX_RETURN)


def outcomes(close: Vector, origins: Indices, horizons: Sequence[int]) -> Matrix:
    """The log returns that followed, shaped (origin, horizon); NaN past the last bar."""
    return change_ahead(np.log(close), origins, horizons)


def change_ahead(values: Vector, origins: Indices, horizons: Sequence[int]) -> Matrix:
    """From each origin to each horizon; NaN past the last value."""
    later = np.append(values, np.nan).take(np.add.outer(horizons, origins), mode="clip")
    change: Matrix = (later - values[origins]).T
    return change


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
    weights = _early_weights(half_life)[: mean.shape[-1]]
    mean[..., : len(weights)] /= weights
    return mean


@lru_cache(maxsize=64)
def _early_weights(half_life: float) -> Vector:
    """The sum of the weights up to each bar. Later, the missing weight is lost in rounding."""
    bars = np.arange(1, int(55 * half_life) + 1)
    weights: Vector = -np.expm1(np.log(0.5 ** (1 / half_life)) * bars)
    return weights


def variance(returns: Floats, half_life: float) -> Floats:
    return np.maximum(ewma(returns**2, half_life), MIN_VARIANCE)


def reverting_variance(
    now: Floats, usual: Floats, half_life: float, horizons: Sequence[int]
) -> Floats:
    """Summed daily variance, shaped (origin, horizon), as it drifts from `now` back to `usual`."""
    days = np.array(horizons)
    decay = 0.5 ** (1 / half_life)
    lasting = (1 - decay**days) / (1 - decay)
    return np.add(outer(now, lasting), outer(usual, days - lasting))
