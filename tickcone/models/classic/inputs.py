"""The nine inputs of `classic`, and the roll forward on its own predictions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Vector
from tickcone.models.history import History
from tickcone.models.neural.network import Network, Pass
from tickcone.stats.factors.technical import VOLATILITY_WINDOW, momentum_and_volatility
from tickcone.stats.scaling import Scaler

STEPS = 10
WINDOW = STEPS + VOLATILITY_WINDOW - 1  # the closes behind one sequence
OUTSIDE = 4  # G, E, S, C
INPUTS = 3 + OUTSIDE + 2
DAMPING = 0.97
ORIGINS_AT_ONCE = 512  # keeps the network's buffers in the processor's cache


def outside_series(history: History) -> Matrix:
    if history.factors is None:
        return np.full((len(history.bars), OUTSIDE), np.nan)
    return history.factors


def scaled_outside(series: Matrix, scaler: Scaler) -> Matrix:
    """From −1 to 1 over the training range and held there beyond it; unknown is the middle."""
    return np.nan_to_num(2 * np.clip(scaler.apply(series), 0, 1) - 1)


@dataclass(frozen=True)
class Windows:
    """What is known at each of some origins, with time first and the origin last."""

    close: Matrix  # (WINDOW, origin)
    technical: Floats  # (STEPS, 2, origin): M and V
    outside: Floats  # (STEPS, OUTSIDE, origin), scaled

    @classmethod
    def at(cls, close: Vector, outside: Matrix, origins: Indices) -> Self:
        bars = origins + np.arange(1 - WINDOW, 1)[:, None]
        technical = np.stack(momentum_and_volatility(close[bars]), axis=1)
        return cls(close[bars], technical, outside[bars[-STEPS:]].transpose(0, 2, 1))

    def scaled(self) -> tuple[Floats, Vector]:
        """[P(t−2), P(t−1), P(t), G, E, S, C, M, V] at each step, and each window's price range.

        Prices are min-max scaled within their window, so no price is ever out of training's range.
        """
        low, high = self.close.min(axis=0), self.close.max(axis=0)
        width = np.maximum(high - low, 1e-9 * high)
        prices = (self.close[-STEPS - 2 :] - low) / width - 0.5
        inputs = np.empty((STEPS, INPUTS, len(width)), np.float32)
        for lag in range(3):
            inputs[:, lag] = prices[lag : lag + STEPS]
        inputs[:, 3:-2] = self.outside
        inputs[:, -2:] = self.technical / width
        return inputs, width

    def advanced(self, price: Vector, outside: Matrix) -> "Windows":
        close = np.vstack([self.close[1:], price])
        technical = np.stack(momentum_and_volatility(close[-VOLATILITY_WINDOW:]), axis=1)
        return Windows(
            close,
            np.concatenate([self.technical[1:], technical]),
            np.concatenate([self.outside[1:], outside[None]]),
        )


def roll_forward(
    network: Network, close: Vector, outside: Matrix, origins: Indices, days: int
) -> Matrix:
    """Predicted log returns over 1 … `days` bars, shaped (origin, day).

    Fed its own output, a network can drive a trend ever faster. So a step is never scaled by more
    than the range of real prices, and each counts a little less than the one before.
    """
    prices = np.empty((len(origins), days))
    for start in range(0, len(origins), ORIGINS_AT_ONCE):
        some = slice(start, start + ORIGINS_AT_ONCE)
        windows = Windows.at(close, outside, origins[some])
        run = Pass(network, STEPS, len(origins[some]), scored=1)
        # Nobody knows the outside series' future; their recent mean leaves out one day's noise.
        expected = windows.outside.mean(axis=0)
        _, real_width = windows.scaled()
        for day in range(days):
            inputs, width = windows.scaled()
            last = windows.close[-1]
            change = run.forward(inputs)[0, 0] * np.minimum(width, real_width) * DAMPING**day
            # Within these bounds a price stays positive and finite over any horizon.
            price = np.clip(last + change, last / 2, last * 2)
            prices[some, day] = price
            windows = windows.advanced(price, expected)
    return np.log(prices / close[origins, None])
