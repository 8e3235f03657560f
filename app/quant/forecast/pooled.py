"""One LSTM for all tickers, which forecasts the spread of the coming returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from app.arrays import Floats, Indices, NamedArrays, Vector
from app.errors import BadInput
from app.quant.forecast.baselines import NORMAL
from app.quant.forecast.features import features_of
from app.quant.forecast.interface import LEVELS, MIN_BARS, History
from app.quant.forecast.market import Market, market_of
from app.quant.forecast.series import outcomes, reverting_variance
from app.quant.neural.network import Loss, Network
from app.quant.neural.training import Schedule, train

KNOTS = (1, 5, 10, 20, 60, 250)
WARM_UP, SCORED, BATCH = 24, 40, 32
MIN_TRAINING_BARS = 150
BASIS = np.array([np.ones(9), np.sign(NORMAL) / 2, (np.abs(NORMAL) - 1.2) / 2], np.float32).T


@dataclass(frozen=True)
class PooledLstm:
    network: Network
    loss_curve: Vector

    def predict(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        features = features_of(history, market)
        blocks, block = np.unique(origins // SCORED, return_inverse=True)
        bars = (blocks * SCORED + np.arange(-WARM_UP, SCORED)[:, None]).clip(
            0, len(history.bars) - 1
        )
        network = Network(*(array.astype(float) for array in self.network))
        outputs = network.predict(features.inputs[:, bars].swapaxes(0, 1), SCORED)
        outputs = outputs[origins % SCORED, :, block].reshape(len(origins), len(KNOTS), 3)
        unit = reverting_variance(features.now[origins], features.usual[origins], 60, KNOTS)
        reach = np.maximum.accumulate(outputs @ BASIS.T + np.log(unit)[..., None] / 2, axis=1)
        mix = [np.interp(np.log(horizons), np.log(KNOTS), row) for row in np.eye(len(KNOTS))]
        return np.sort(np.exp(np.transpose(mix) @ reach) * NORMAL)

    def to_arrays(self) -> NamedArrays:
        return {**self.network._asdict(), "loss_curve": self.loss_curve}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(Network(arrays["gates"], arrays["head"]), arrays["loss_curve"])


def fit_pooled(pool: Sequence[History], until: np.datetime64 | None, seed: int) -> PooledLstm:
    pool = [history.before(until) for history in pool]
    market = market_of(pool)
    pool = [history for history in pool if len(history.bars) >= MIN_TRAINING_BARS]
    if not pool:
        raise BadInput(
            f"Training needs a ticker with {MIN_TRAINING_BARS} bars. Add a longer history."
        )
    inputs, targets, starts, offset = [], [], [], 0
    for history in pool:
        features, count = features_of(history, market), len(history.bars)
        unit = np.sqrt(reverting_variance(features.now, features.usual, 60, KNOTS))
        inputs.append(features.inputs.T)
        targets.append(outcomes(history.bars.close, np.arange(count), KNOTS) / unit)
        starts.append(offset + np.arange(MIN_BARS - WARM_UP, count - WARM_UP - SCORED))
        offset += count
    x, y, first = np.vstack(inputs), np.vstack(targets).astype(np.float32), np.hstack(starts)
    rng = np.random.default_rng(seed)

    def draw() -> tuple[Floats, Loss]:
        rows = rng.choice(first, BATCH) + np.arange(WARM_UP + SCORED)[:, None]
        return x[rows].swapaxes(1, 2), partial(_loss, y[rows[WARM_UP:]].swapaxes(1, 2))

    network = Network.initial(x.shape[1], 16, 3 * len(KNOTS), rng)
    steps = int(np.clip(len(first) // 100, 20, 1000))
    return PooledLstm(network, train(network, draw, SCORED, Schedule(steps, 5e-3, 0.1)))


def _loss(targets: Floats, outputs: Floats) -> tuple[float, Floats]:
    known = np.isfinite(targets)[:, :, None]
    shape = NORMAL.astype(np.float32)[:, None]
    quantiles = np.exp(BASIS @ outputs.reshape(SCORED, len(KNOTS), 3, -1)) * shape
    miss = np.nan_to_num(targets).clip(-30, 30)[:, :, None] - quantiles
    slope = ((miss < 0) - LEVELS.astype(np.float32)[:, None]) * known / miss.size
    return -float(np.vdot(slope, miss)), (BASIS.T @ (slope * quantiles)).reshape(outputs.shape)
