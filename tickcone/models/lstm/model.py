"""One LSTM model for all tickers, which forecasts the spread of the coming returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, NamedArrays, Vector, outer
from tickcone.models.bands import (
    KNOTS,
    between_knots,
    fit_shape,
)
from tickcone.models.distribution import GRID, LEVELS, MEDIAN, on_grid
from tickcone.models.history import History, once_per_history
from tickcone.models.interface import FitOptions, Forecaster, long_enough
from tickcone.models.lstm.calibration import (
    RATE_RISK,
    RECORD_BARS,
    UNSEEN_CALM_EXPONENT,
    calm_factor,
    calmness,
    fit_calm_exponent,
    record_factor,
)
from tickcone.models.lstm.examples import (
    SCORED,
    WARM_UP,
    Examples,
    examples_of,
    first_guess,
)
from tickcone.models.lstm.features import Features, features_of
from tickcone.models.market import Market, market_of
from tickcone.models.neural.network import Network
from tickcone.models.neural.optimisers import Muon
from tickcone.models.neural.training import Schedule, span_ends, train
from tickcone.models.neural.whitening import Whitening
from tickcone.models.returns import outcomes
from tickcone.models.reversion import reversion_factor
from tickcone.models.usable import MIN_BARS

MIN_TRAINING_BARS = 150
HIDDEN = 16
MIN_STEPS, MAX_STEPS, BARS_PER_STEP = 8, 250, 200
PEAK_RATE, WEIGHT_DECAY = 0.015, 1.0
SHAPE_SEQUENCES = 2000
CURVE_POINTS = 100
ADDED_IN_FORMAT_2 = 6  # inputs
# By knot, the part of the correction that is used. Far ahead, much of it is learnt from chance.
TRUST = np.array([1, 1, 1, 1, 0.75, 0.5], np.float32)[:, None]
MAX_CORRECTION = 2.0  # in log volatility
MAX_VOLATILITY = 0.5 * np.sqrt(KNOTS)  # absurd prices must not overflow a band


@dataclass(frozen=True)
class PooledLstm(Forecaster):
    """A network that corrects a first guess of the volatility, and the shape of the outcomes."""

    name, title = "lstm", "LSTM"
    learns_from = "pool"
    reads_reports = reads_market = True

    networks: tuple[Network, ...]  # Some stored models have three, whose outputs are averaged.
    shape: Matrix
    calm_exponent: float
    loss_curve: Vector  # in equal spans of the training steps
    steps: int = 0  # 0 if it was stored without them

    @classmethod
    def learn(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        usable = long_enough(histories, until, MIN_TRAINING_BARS)
        examples = examples_of(usable, market_of(histories))
        rng = np.random.default_rng(options.seed)
        # A small pool gets few steps, or the network would learn it by heart.
        steps = min(max(len(examples.starts) // BARS_PER_STEP, MIN_STEPS), MAX_STEPS)
        schedule = Schedule(steps, PEAK_RATE, WEIGHT_DECAY, Muon)
        whitening = Whitening.of(examples.inputs)
        whitening.apply(examples.inputs)
        network = Network.initial(examples.inputs.shape[1], HIDDEN, len(KNOTS), rng)
        losses = train(network, partial(examples.draw, rng), SCORED, schedule)
        spans = np.split(losses, span_ends(steps, min(steps, CURVE_POINTS))[:-1])
        errors, calm = _training_errors(network, examples, rng)
        exponent = fit_calm_exponent(errors, calm)
        shape = fit_shape(errors / calm_factor(calm, exponent), usable)
        curve = np.array([span.mean() for span in spans])
        return cls((whitening.built_into(network),), shape, exponent, curve, steps)

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        if not len(origins):
            return np.empty((0, len(horizons), len(GRID)))
        features, reversion = _read(history, market)
        # Earlier origins are forecast too: their outcomes calibrate the ones asked for.
        span = np.arange(max(origins[0] - RECORD_BARS - KNOTS[-1], MIN_BARS - 1), origins[-1] + 1)
        volatility = first_guess(features, span) * self._corrections(features.inputs, span)
        volatility *= calm_factor(calmness(features)[span], self.calm_exponent)
        volatility *= reversion[span]
        volatility = np.hypot(volatility, RATE_RISK)
        drift = outer(features.drift[span], KNOTS)
        errors = (outcomes(history.bars.close, span, KNOTS) - drift) / volatility
        volatility = np.minimum(volatility * record_factor(errors, self.shape), MAX_VOLATILITY)
        return between_knots(
            features.drift[origins], volatility[origins - span[0]], self.shape, horizons
        )

    def _corrections(self, inputs: Floats, span: Indices) -> Floats:
        """Runs the bars in fixed blocks, each from a fresh state, as in training.

        Blocks are set by bar number, and float64 hides the batch's size, so an origin gets the
        same answer alone as among thousands.
        """
        starts = np.arange(span[0] - span[0] % SCORED, span[-1] + 1, SCORED)
        bars = np.arange(-WARM_UP, SCORED)[:, None] + starts
        networks = [Network(*(array.astype(float) for array in one)) for one in self.networks]
        blocks = _correction(networks, inputs.take(bars, axis=1, mode="clip").swapaxes(0, 1))
        return blocks[span % SCORED, :, (span - starts[0]) // SCORED]

    def to_arrays(self) -> NamedArrays:
        return {
            "gates": np.array([network.gates for network in self.networks]),
            "heads": np.array([network.head for network in self.networks]),
            "shape": self.shape,
            "calm_exponent": np.array(self.calm_exponent),
            "loss_curve": self.loss_curve,
            "steps": np.array(self.steps),
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        gates, heads, shape = arrays["gates"], arrays["heads"], arrays["shape"]
        if shape.shape[1] == len(LEVELS):  # Format 1: nine levels, and the last inputs missing.
            gates, heads = (
                np.insert(w, [-1] * ADDED_IN_FORMAT_2, 0, axis=2) for w in (gates, heads)
            )
            shape = on_grid(shape - shape[:, MEDIAN, None])
        exponent = float(arrays.get("calm_exponent", UNSEEN_CALM_EXPONENT))
        curve, steps = arrays["loss_curve"], int(arrays.get("steps", 0))
        return cls(tuple(map(Network, gates, heads)), shape, exponent, curve, steps)


@once_per_history
def _read(history: History, market: Market) -> tuple[Features, Floats]:
    features = features_of(history, market)
    return features, reversion_factor(features.surprises, KNOTS)


def _correction(networks: Sequence[Network], inputs: Floats) -> Floats:
    """The factor on the first guess, shaped (scored step, knot, sequence)."""
    mean = np.mean([network.predict(inputs, SCORED) for network in networks], axis=0)
    factor: Floats = np.exp(mean.clip(-MAX_CORRECTION, MAX_CORRECTION) * TRUST)
    return factor


def _training_errors(
    network: Network, examples: Examples, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A sample of outcomes over their forecast volatility, shaped (row, knot); and its calmness."""
    rows = examples.sequences(min(SHAPE_SEQUENCES, len(examples.starts) // 4), rng)
    errors = [
        examples.moves[part[WARM_UP:]]
        / _correction([network], examples.inputs[part].swapaxes(1, 2)).swapaxes(1, 2)
        for part in np.array_split(rows, rows.shape[1] // 256 + 1, axis=1)
    ]
    calm = examples.calmness[rows[WARM_UP:]].ravel()
    return np.concatenate(errors, axis=1).reshape(-1, len(KNOTS)), calm
