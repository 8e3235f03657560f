"""The strongest simple rival: a pooled HAR regression on high-low ranges and overnight gaps.

HAR (heterogeneous autoregression) explains the coming variance by its means over the last day,
week, month and quarter. Here all are logarithms of a ratio to the ticker's long-run variance, so
one regression for each horizon serves every ticker.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Vector, outer
from tickcone.models.bands import KNOTS, between_knots, fit_shape
from tickcone.models.centre import daily_drift
from tickcone.models.history import History, once_per_history
from tickcone.models.interface import FitOptions, Forecaster, long_enough
from tickcone.models.market import Market
from tickcone.models.ranges import variance_by_range
from tickcone.models.returns import change_ahead, daily_returns, outcomes, variance
from tickcone.models.usable import MIN_BARS
from tickcone.stats.algebra.least_squares import Design

SPANS = (1, 5, 22, 66)
LONG_RUN_HALF_LIFE = 500
MIN_TRAINING_BARS = 150
MAX_ROWS = 40_000  # Neighbouring bars say nearly the same, so a large pool is thinned.
MAX_LOG_RATIO = 4.0
RIDGE = 1.0  # keeps the fit defined on flat prices, or where no outcome is known yet


@dataclass(frozen=True)
class Har(Forecaster):
    name, title = "har", "HAR"
    learns_from = "pool"
    is_baseline = True

    weights: Matrix  # (knot, regressor)
    shape: Matrix  # (knot, level): quantiles of the outcome, in forecast standard deviations

    @classmethod
    def learn(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        usable = long_enough(histories, until, MIN_TRAINING_BARS)
        stride = 1 + sum(len(history.bars) for history in usable) // MAX_ROWS
        parts = [_examples(history, stride) for history in usable]
        regressors, targets, moves = (np.vstack(part) for part in zip(*parts, strict=True))
        weights = np.array([_regress(regressors, target) for target in targets.T])
        return cls(weights, fit_shape(moves / _correction(regressors, weights), usable))

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        total, long_run = _summed_variance(history)
        correction = _correction(_regressors(total, long_run, origins), self.weights)
        volatility = np.sqrt(outer(long_run[origins], KNOTS)) * correction
        return between_knots(daily_drift(history)[origins], volatility, self.shape, horizons)


@once_per_history
def _summed_variance(history: History) -> tuple[Vector, Vector]:
    """The running sum of daily variance before each bar and after the last; its long-run level."""
    bars = history.bars
    long_run = variance(daily_returns(bars.close), LONG_RUN_HALF_LIFE).astype(float)
    return np.append(0, variance_by_range(bars).cumsum()), long_run


def _log_ratio(mean_variance: Matrix, long_run: Vector) -> Matrix:
    log_ratio: Matrix = np.log(np.maximum(mean_variance / long_run[:, None], 1e-12))
    return log_ratio.clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)


def _regressors(total: Vector, long_run: Vector, origins: Indices) -> Matrix:
    ends = origins[:, None] + 1
    starts = np.maximum(ends - SPANS, 0)
    means = (total[ends] - total[starts]) / (ends - starts)
    return np.column_stack([np.ones(len(origins)), _log_ratio(means, long_run[origins])])


def _examples(history: History, stride: int) -> tuple[Matrix, Matrix, Matrix]:
    """Regressors; and by knot the variance and the move that followed, or NaN if unknown."""
    bars = history.bars
    total, long_run = _summed_variance(history)
    origins = np.arange(MIN_BARS - 1, len(bars), stride)
    targets = _log_ratio(change_ahead(total, origins + 1, KNOTS) / KNOTS, long_run[origins])
    moves = outcomes(bars.close, origins, KNOTS) - outer(daily_drift(history)[origins], KNOTS)
    moves /= np.sqrt(outer(long_run[origins], KNOTS))
    return _regressors(total, long_run, origins), targets, moves


def _regress(regressors: Matrix, target: Vector) -> Vector:
    known, count = np.isfinite(target), regressors.shape[1]
    design = Design.of(np.vstack([regressors[known], RIDGE * np.eye(count)]))
    return design.solve(np.append(target[known], np.zeros(count)))


def _correction(regressors: Matrix, weights: Matrix) -> Matrix:
    """The factor on the long-run standard deviation, shaped (row, knot)."""
    factor: Matrix = np.exp((regressors @ weights.T).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO) / 2)
    return factor
