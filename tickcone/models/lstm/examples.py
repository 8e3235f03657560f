"""What the pooled network learns from: sequences of bars, and the volatility that followed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tickcone.arrays import Floats, Indices, Vector
from tickcone.models.bands import KNOTS
from tickcone.models.history import MIN_BARS, History
from tickcone.models.lstm.features import Features, features_of
from tickcone.models.market import Market
from tickcone.models.neural.network import Loss
from tickcone.models.returns import daily_returns, outcomes, reverting_variance

WARM_UP, SCORED, BATCH = 24, 40, 32
AGE_HALF_LIFE = np.timedelta64(12 * 365, "D")
MAX_TARGET = 8  # times the first guess, so that one crash can't steer a batch
MAX_DRIFT_UNIT = 0.02  # past 2% a day, more volatility has not meant more growth
DRIFT_PRIOR_DAYS = 1000


@dataclass(frozen=True)
class Examples:
    """The bars of all tickers, end to end. Values by knot are relative to `first_guess`."""

    inputs: Floats  # (bar, feature)
    moves: Floats  # (bar, knot): the log return that followed, less the drift; NaN if unknown
    realised: Floats  # (bar, knot): the volatility that followed; NaN if unknown
    starts: Indices  # where a sequence may begin
    chances: Vector  # cumulative, by start: recent years are drawn more often
    drift: float  # a day's median return, in `drift_unit`s

    def sequences(self, count: int, rng: np.random.Generator) -> Indices:
        """Row numbers, shaped (time, sequence)."""
        first = self.starts[np.searchsorted(self.chances, rng.random(count))]
        return np.arange(WARM_UP + SCORED)[:, None] + first

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Loss]:
        rows = self.sequences(BATCH, rng)
        inputs, realised = self.inputs.take(rows, 0), self.realised.take(rows[WARM_UP:], 0)
        return inputs.swapaxes(1, 2), partial(volatility_loss, realised.swapaxes(1, 2).copy())


def volatility_loss(realised: Floats, log_volatility: Floats) -> tuple[float, Floats]:
    """The mean of v/σ + log σ over the known v. It is least where σ is the expected v."""
    known = np.isfinite(realised).astype(realised.dtype)
    ratio = np.fmax(realised, 0) * np.exp(-log_volatility)
    value = float(ratio.sum() + np.vdot(log_volatility, known))
    return value / ratio.size, (known - ratio) / ratio.size


def first_guess(features: Features, origins: Indices) -> Floats:
    """The standard deviation at each knot that the network corrects, shaped (origin, knot)."""
    return np.sqrt(reverting_variance(features.now[origins], features.usual[origins], 60, KNOTS))


def drift_unit(features: Features) -> Vector:
    return np.minimum(np.sqrt(features.usual, dtype=float), MAX_DRIFT_UNIT)


def examples_of(pool: Sequence[History], market: Market) -> Examples:
    features = [features_of(history, market) for history in pool]
    drift = _drift(pool, features)
    moves, volatilities, starts, days, offset = [], [], [], [], 0
    for history, own in zip(pool, features, strict=True):
        move, realised = _targets(history.bars.close, own, drift)
        first = np.arange(MIN_BARS - WARM_UP, len(move) - WARM_UP - SCORED + 1)
        moves.append(move)
        volatilities.append(realised)
        starts.append(offset + first)
        days.append(history.bars.date[first])
        offset += len(move)
    day = np.concatenate(days)
    chances = np.cumsum(0.5 ** ((day.max() - day) / AGE_HALF_LIFE))
    inputs = np.empty((offset, len(features[0].inputs)), np.float32)
    np.concatenate([own.inputs.T for own in features], out=inputs)
    targets = np.vstack(moves), np.vstack(volatilities)
    return Examples(inputs, *targets, np.concatenate(starts), chances / chances[-1], drift)


def _targets(close: Vector, features: Features, drift: float) -> tuple[Floats, Floats]:
    bars = np.arange(len(close))
    guess = first_guess(features, bars)
    move = (outcomes(close, bars, KNOTS) - drift * np.outer(drift_unit(features), KNOTS)) / guess
    squares = np.cumsum(daily_returns(close) ** 2)
    summed = (squares.take(bars[:, None] + KNOTS, mode="clip") - squares[:, None]) / guess**2
    # Summed daily squares are far less noisy than the move's own square, but blind to trends.
    root = np.sqrt(0.8 * summed + 0.2 * move**2)
    # The root of a few squares falls short of σ: for one normal return, by a fifth.
    realised = np.minimum(root / (1 - 0.2 / np.array(KNOTS)), MAX_TARGET)
    return move.astype(np.float32), realised.astype(np.float32)


def _drift(pool: Sequence[History], features: Sequence[Features]) -> float:
    """One slope for the whole pool by weighted least squares, shrunk where the past is short."""
    product = square = 0.0
    for history, own in zip(pool, features, strict=True):
        scale = np.sqrt(own.now[MIN_BARS - 1 : -1])
        unit = drift_unit(own)[MIN_BARS - 1 : -1] / scale
        move = daily_returns(history.bars.close)[MIN_BARS:] / scale
        product += float(move.clip(-3, 3) @ unit)
        square += float(unit @ unit)
    days = max(len(history.bars) for history in pool)
    return product / square * days / (days + DRIFT_PRIOR_DAYS)
