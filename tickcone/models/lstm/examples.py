"""What the pooled network learns from: sequences of bars, and the volatility that followed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tickcone.arrays import Floats, Indices, Vector, outer
from tickcone.models.bands import KNOTS
from tickcone.models.history import History
from tickcone.models.lstm.calibration import calmness
from tickcone.models.lstm.features import Features, features_of
from tickcone.models.market import Market
from tickcone.models.neural.network import Loss
from tickcone.models.ranges import variance_by_range
from tickcone.models.returns import change_ahead, outcomes, reverting_variance
from tickcone.models.reversion import reversion_factor
from tickcone.models.usable import MIN_BARS
from tickcone.prices.bars import Bars

WARM_UP, SCORED, BATCH = 24, 40, 32
AGE_HALF_LIFE = np.timedelta64(12 * 365, "D")
MAX_TARGET = 20  # times the first guess, so that one crash can't steer a batch
MOVE_SHARE = 0.2
# By knot, the part of the target that is read from highs and lows, which have less chance in them.
RANGE_SHARE = np.array([0.45, 0.45, 0.35, 0.3, 0.2, 0.1])
GUESS_HALF_LIFE = 60  # bars, of the first guess's return to the usual volatility
# Long horizons have few independent outcomes, which the network would otherwise learn by heart.
KNOT_WEIGHTS = np.array([3, 1.5, 1, 0.5, 0.25, 0.1], np.float32)[:, None]


@dataclass(frozen=True)
class Examples:
    """The bars of all tickers, end to end. Values by knot are relative to `first_guess`."""

    inputs: Floats  # (bar, feature)
    moves: Floats  # (bar, knot): the log return that followed, less drift and reversion
    realised: Floats  # (bar, knot): the volatility that followed; NaN if unknown
    calmness: Floats  # (bar,)
    starts: Indices  # where a sequence may begin
    chances: Vector  # cumulative, by start: recent years are drawn more often

    def sequences(self, count: int, rng: np.random.Generator) -> Indices:
        """Row numbers, shaped (time, sequence)."""
        first = self.starts[np.searchsorted(self.chances, rng.random(count))]
        return np.arange(WARM_UP + SCORED)[:, None] + first

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Loss]:
        rows = self.sequences(BATCH, rng)
        inputs, realised = self.inputs.take(rows, 0), self.realised.take(rows[WARM_UP:], 0)
        return inputs.swapaxes(1, 2), partial(volatility_loss, realised.swapaxes(1, 2).copy())


def volatility_loss(realised: Floats, log_volatility: Floats) -> tuple[float, Floats]:
    """The weighted mean of v/σ + log σ over the known v. It is least where σ is the expected v."""
    weight = np.isfinite(realised) * (KNOT_WEIGHTS / realised.size)
    ratio = np.fmax(realised, 0) * np.exp(-log_volatility)
    return float(np.vdot(weight, ratio + log_volatility)), weight * (1 - ratio)


def first_guess(features: Features, origins: Indices) -> Floats:
    """The standard deviation at each knot that the network corrects, shaped (origin, knot)."""
    now, usual = features.now[origins], features.usual[origins]
    return np.sqrt(reverting_variance(now, usual, GUESS_HALF_LIFE, KNOTS))


def examples_of(pool: Sequence[History], market: Market) -> Examples:
    ends = np.cumsum([len(history.bars) for history in pool])
    columns: list[Floats] = []
    starts, days = [], []
    # Ticker by ticker into the final arrays, as holding all features too would double the memory.
    for history, end in zip(pool, ends, strict=True):
        features, count = features_of(history, market), len(history.bars)
        parts = [features.inputs.T, *_targets(history.bars, features), calmness(features)]
        columns = columns or [np.empty((ends[-1], *part.shape[1:]), np.float32) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[end - count : end] = part
        first = np.arange(MIN_BARS - WARM_UP, count - WARM_UP - SCORED + 1)
        starts.append(end - count + first)
        days.append(history.bars.date[first])
    day = np.concatenate(days)
    chances = np.cumsum(0.5 ** ((day.max() - day) / AGE_HALF_LIFE))
    inputs, moves, realised, calm = columns
    return Examples(inputs, moves, realised, calm, np.concatenate(starts), chances / chances[-1])


def _targets(bars: Bars, features: Features) -> tuple[Floats, Floats]:
    origins = np.arange(len(bars))
    guess = first_guess(features, origins)
    move = (outcomes(bars.close, origins, KNOTS) - outer(features.drift, KNOTS)) / guess

    def summed(daily: Vector) -> Floats:
        return change_ahead(daily.cumsum(), origins, KNOTS) / guess**2

    # Summed daily squares are far less noisy than the move's own square, but blind to trends.
    root = np.sqrt((1 - MOVE_SHARE) * summed(features.surprises**2) + MOVE_SHARE * move**2)
    # The root of a few squares falls short of σ: for one normal return, by a fifth.
    by_closes = np.minimum(root / (1 - 0.2 / np.array(KNOTS)), MAX_TARGET)
    by_ranges = np.minimum(np.sqrt(summed(variance_by_range(bars))), MAX_TARGET)
    known = np.isfinite(by_closes)
    # Ranges tell when a ticker is wild, and its closes by how much on the whole.
    level, range_level = (np.sum(one, axis=0, where=known) + 1e-9 for one in (by_closes, by_ranges))
    by_ranges = np.minimum(by_ranges * (level / range_level), MAX_TARGET)
    realised = by_closes + RANGE_SHARE * (by_ranges - by_closes)
    move /= reversion_factor(features.surprises, KNOTS)
    return move.astype(np.float32), realised.astype(np.float32)
