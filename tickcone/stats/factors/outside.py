"""Puts figures from elsewhere on a ticker's bars, each only from the time it was known."""

from collections.abc import Iterable

import numpy as np

from tickcone.arrays import Days, Moments, Vector
from tickcone.prices.scaling import log_moves

# Long enough for a company that reports once a year, but not for one that has stopped.
FIGURE_LIFE = np.timedelta64(400, "D")
PRICE_LIFE = np.timedelta64(7, "D")


def as_known(at: Days, known_from: Days, values: Vector, life: np.timedelta64) -> Vector:
    """The latest of `values`, which has at least one, at each time; NaN if none is fresh."""
    latest = np.searchsorted(known_from, at, side="right") - 1
    return np.where((latest >= 0) & (at - known_from[latest] <= life), values[latest], np.nan)


def relative_return(
    closed_at: Moments, close: Vector, peers: Iterable[tuple[Moments, Vector]]
) -> Vector:
    """At each close, the peers' mean log return since the close before, less the ticker's own.

    A peer's price is the last one fixed by that moment: New York's Tuesday is Zurich's future.
    """
    total, count = np.zeros(len(close)), np.zeros(len(close))
    for peer_closed_at, peer_close in peers:
        returns = log_moves(as_known(closed_at, peer_closed_at, peer_close, PRICE_LIFE))
        total += np.nan_to_num(returns)
        count += np.isfinite(returns)
    return total / np.where(count > 0, count, np.nan) - log_moves(close)
