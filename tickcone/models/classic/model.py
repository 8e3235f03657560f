"""The textbook recipe: one ticker, nine inputs, the next close under MSE or MAE."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, NamedArrays, Vector
from tickcone.errors import BadInput
from tickcone.models.classic.bands import band_offsets, measured_horizons, recent_volatility
from tickcone.models.classic.inputs import (
    INPUTS,
    WINDOW,
    Windows,
    outside_series,
    roll_forward,
    scaled_outside,
)
from tickcone.models.distribution import on_grid
from tickcone.models.history import History
from tickcone.models.interface import FitOptions, Forecaster, LossName
from tickcone.models.market import Market
from tickcone.models.neural.network import Loss, Network
from tickcone.models.neural.training import Schedule, train
from tickcone.stats.scaling import Scaler

MIN_TRAINING_BARS = 120
TRIAL_SHARE = 0.75
HIDDEN, BATCH = 16, 128
EPOCHS, MAX_STEPS = 40, 600
PEAK_RATE, WEIGHT_DECAY = 1e-2, 5.0  # prices are mostly noise, so decay is strong
# In units of the window's range. A jump after a still month would otherwise swamp the loss.
LARGEST_TARGET = 2.0
MAX_VALIDATION_ORIGINS = 1000


@dataclass(frozen=True)
class ClassicLstm(Forecaster):
    name, title = "classic", "Classic LSTM"
    learns_from = "ticker"
    reads_factors = takes_loss = True

    network: Network
    scaler: Scaler  # of the outside series
    offsets: Matrix  # (horizon − 1, level): quantiles about the median, in daily volatilities
    loss_curve: Vector  # at each training step

    @classmethod
    def learn(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        """A trial on the first 75% of the bars sets the bands by its errors on the rest.

        The network that forecasts is then trained on them all.
        """
        (history,) = histories
        if (count := len(history.bars)) < MIN_TRAINING_BARS:
            raise BadInput(
                f"The classic model needs {MIN_TRAINING_BARS} bars to train on and has {count}. "
                "Add history, or choose another model."
            )
        close, series = history.bars.close, outside_series(history)
        split = int(count * TRIAL_SHARE)
        trial, trial_scaler, _ = _train(close[:split], series[:split], options)
        origins = np.arange(split - 1, count - 1, 1 + (count - split) // MAX_VALIDATION_ORIGINS)
        horizons = measured_horizons(count - split)
        outside = scaled_outside(series, trial_scaler)
        predicted = roll_forward(trial, close, outside, origins, horizons[-1])
        network, scaler, loss_curve = _train(close, series, options)
        return cls(network, scaler, band_offsets(close, origins, horizons, predicted), loss_curve)

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        close, days = history.bars.close, np.asarray(horizons) - 1
        outside = scaled_outside(outside_series(history), self.scaler)
        median = roll_forward(self.network, close, outside, origins, max(horizons))[:, days]
        measured = np.minimum(days, len(self.offsets) - 1)
        offsets = on_grid(self.offsets[measured]) * np.sqrt((days + 1) / (measured + 1))[:, None]
        bands: Floats = recent_volatility(close)[origins, None, None] * offsets
        return median[..., None] + bands

    def to_arrays(self) -> NamedArrays:
        own = {"offsets": self.offsets, "loss_curve": self.loss_curve}
        return self.network._asdict() | self.scaler._asdict() | own

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        network = Network(arrays["gates"], arrays["head"])
        scaler = Scaler(arrays["offset"], arrays["width"])
        return cls(network, scaler, arrays["offsets"], arrays["loss_curve"])


def _train(close: Vector, series: Matrix, options: FitOptions) -> tuple[Network, Scaler, Vector]:
    rng, scaler = np.random.default_rng(options.seed), Scaler.minmax(series)
    origins = np.arange(WINDOW - 1, len(close) - 1)
    inputs, width = Windows.at(close, scaled_outside(series, scaler), origins).scaled()
    targets = np.clip(np.diff(close)[origins] / width, -LARGEST_TARGET, LARGEST_TARGET)

    def draw() -> tuple[Floats, Loss]:
        chosen = rng.integers(len(origins), size=BATCH)
        return inputs[..., chosen], lambda outputs: point_loss(
            outputs - targets[chosen], options.loss
        )

    network = Network.initial(INPUTS, HIDDEN, 1, rng)
    steps = min(MAX_STEPS, EPOCHS * len(origins) // BATCH)
    return network, scaler, train(network, draw, 1, Schedule(steps, PEAK_RATE, WEIGHT_DECAY))


def point_loss(errors: Floats, loss: LossName) -> tuple[float, Floats]:
    """The mean loss, and its gradient by the predictions."""
    if loss == "mae":
        return float(np.abs(errors).mean()), np.sign(errors) / errors.size
    return float(np.square(errors).mean()), 2 * errors / errors.size
