"""Scores of published forecasts, from sums that can be kept up to date a day at a time."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tickcone.arrays import Days, Floats, Mask
from tickcone.evaluation.scoring import (
    Interval,
    Losses,
    Verdict,
    compare,
    covered,
    margin_of,
    pinball,
)


class Sums(NamedTuple):
    """By row, which may be one forecast or all of a day's. Only live ones are ever graded."""

    published: Floats
    live: Floats
    graded: Floats
    held50: Floats
    held80: Floats
    held90: Floats
    held95: Floats
    loss: Floats
    baseline_loss: Floats


@dataclass(frozen=True)
class RecordScores:
    count: int
    cover50: float | None = None
    cover80: float | None = None
    cover90: float | None = None
    cover95: float | None = None
    cover80_interval: Interval | None = None
    cover95_interval: Interval | None = None
    loss_vs_baseline: float | None = None
    loss_interval: Interval | None = None
    verdict: Verdict = "too_little_data"


def sums_of(live: Mask, outcome: Floats, quantiles: Floats, baseline_quantiles: Floats) -> Sums:
    """One row a forecast, in log returns. An `outcome` that is not known yet is NaN."""
    graded = live & ~np.isnan(outcome)
    held = [covered(outcome, quantiles, percent) for percent in (50, 80, 90, 95)]
    losses = [pinball(outcome, one) for one in (quantiles, baseline_quantiles)]
    scores = (np.where(graded, one, 0.0) for one in [*held, *losses])
    return Sums(np.ones(len(live)), live.astype(float), graded.astype(float), *scores)


def record_scores(origin_days: Days, horizon: int, sums: Sums) -> RecordScores:
    """Grades the published forecasts of one horizon, of any tickers."""
    if not (scored := sums.graded > 0).any():
        return RecordScores(0)
    days, sums = origin_days[scored], Sums(*(column[scored] for column in sums))
    count = int(sums.graded.sum())
    comparison = compare([Losses(days, sums.loss, sums.baseline_loss)], horizon)
    return RecordScores(
        count=count,
        cover50=float(sums.held50.sum() / count),
        cover80=float(sums.held80.sum() / count),
        cover90=float(sums.held90.sum() / count),
        cover95=float(sums.held95.sum() / count),
        cover80_interval=share_interval(days, sums.held80, sums.graded, horizon),
        cover95_interval=share_interval(days, sums.held95, sums.graded, horizon),
        loss_vs_baseline=comparison.ratio,
        loss_interval=comparison.interval,
        verdict=comparison.verdict,
    )


def share_interval(days: Days, held: Floats, graded: Floats, horizon: int) -> Interval:
    """Wilson's interval, on the number of independent trials that the rows are worth."""
    count = float(graded.sum())
    share, z = float(held.sum()) / count, 1.96
    if margin := margin_of(days, (held - share * graded) / count, horizon):
        trials = min(share * (1 - share) * (z / margin) ** 2, count)
    else:  # Dependence can't be measured, so assume the worst: all tickers move as one.
        trials = max(len(np.unique(days)) / horizon, 1)
    pull = z * z / trials
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return min(max(low, 0.0), share), max(min(high, 1.0), share)
