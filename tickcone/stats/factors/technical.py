"""The two factors that come from past prices alone. Time runs along the first axis."""

from numpy.lib.stride_tricks import sliding_window_view

from tickcone.arrays import Matrix

MOMENTUM_LAG = 5
VOLATILITY_WINDOW = 20


def momentum_and_volatility(close: Matrix) -> tuple[Matrix, Matrix]:
    """M(t+1) = P(t) − P(t−4), and V(t+1), the standard deviation of P(t) … P(t−19).

    Entry i is known once bar i + VOLATILITY_WINDOW − 1 has closed, and bears on the bar after.
    """
    recent = sliding_window_view(close, VOLATILITY_WINDOW, axis=0)
    return recent[..., -1] - recent[..., -MOMENTUM_LAG], recent.std(axis=-1)
