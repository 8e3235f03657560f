"""The arithmetic of splits and units."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Vector
from tickcone.prices.bars import MAX_VOLUME, Action, Bars

_MAX_FACTOR = 1e20  # keeps any run of splits finite


def log_moves(prices: Vector) -> Vector:
    """The log of each price over the one before; NaN for the first, or if either isn't positive."""
    logs = np.log(prices, out=np.full(len(prices), np.nan), where=prices > 0)
    return np.diff(logs, prepend=np.nan)


def payout_falls(bars: Bars, payouts: Sequence[Action]) -> Vector:
    """The log fall into each bar that its payouts account for."""
    at = np.searchsorted(bars.date, np.array([one.date for one in payouts], "datetime64[D]"))
    paid = np.bincount(at, [one.value for one in payouts], len(bars) + 1)[:-1]
    return np.log1p(np.divide(paid, bars.close, out=np.zeros(len(bars)), where=bars.close > 0))


def products_after(ratios: Vector) -> Vector:
    """Element i is the product of `ratios[i:]`; the last, for no ratios, is 1."""
    with np.errstate(over="ignore", under="ignore"):
        products = np.append(np.cumprod(ratios[::-1])[::-1], 1.0)
    return products.clip(1 / _MAX_FACTOR, _MAX_FACTOR)


def rescaled(
    bars: Bars, scale: Vector | float = 1, *, divisor: Vector | float = 1, volume_too: bool
) -> Bars:
    """Prices times `scale` and over `divisor`; with `volume_too`, volumes go the other way.

    A split's ratio is a `divisor`, since multiplying by a third rounds twice.
    """
    volume = np.round(bars.volume * divisor / scale) if volume_too else bars.volume
    volume = np.where(volume > MAX_VOLUME, np.nan, volume)
    opening, high, low, close = bars.values()[:4] * scale / divisor
    return Bars(bars.date, opening, high, low, close, volume)


def split_name(ratio: float) -> str:
    return f"{ratio:g}:1" if ratio >= 1 else f"1:{1 / ratio:g}"
