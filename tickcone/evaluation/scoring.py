"""Scores of quantile forecasts, and whether a gain is more than luck."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tickcone.arrays import Days, Floats, Mask
from tickcone.kept import student_quantiles
from tickcone.models.distribution import LEVELS

Verdict = Literal["better", "no_better", "worse", "too_little_data"]
Interval = tuple[float, float]  # 95%

# Errors are summed in blocks of dates, and only whole blocks count as independent. Windows that
# overlap and tickers that move together then mostly fall in the same block.
HORIZONS_PER_BLOCK = 3
MIN_BLOCK_DAYS = 10
MIN_BLOCKS, MAX_BLOCKS = 5, 40
ROUNDING = 1e-6  # equal forecasts differ by less, and that is no gain however steady it is


class Losses(NamedTuple):
    """A model's and a baseline's losses on the same rows, with the days of their origins."""

    days: Days
    model: Floats
    baseline: Floats


@dataclass(frozen=True)
class Comparison:
    """The model's loss over the baseline's; below 1 is a gain."""

    ratio: float | None
    interval: Interval | None
    verdict: Verdict


def pinball(outcome: Floats, quantiles: Floats) -> Floats:
    """The loss of each row, averaged over the levels on the last axis of `quantiles`."""
    miss = outcome[..., None] - quantiles
    total = np.einsum("...l,l->...", miss, LEVELS)
    total -= np.einsum("...l->...", np.minimum(miss, 0, out=miss))
    mean: Floats = total / len(LEVELS)
    return mean


def band(quantiles: Floats, percent: int) -> tuple[Floats, Floats]:
    """The lower and upper edge of the 50, 80, 90 or 95% band."""
    edge = (95, 90, 80, 50).index(percent)
    return quantiles[..., edge], quantiles[..., -1 - edge]


def covered(outcome: Floats, quantiles: Floats, percent: int) -> Mask:
    low, high = band(quantiles, percent)
    return (low <= outcome) & (outcome <= high)


def compare(groups: Sequence[Losses], horizon: int) -> Comparison:
    """The geometric mean of the groups' loss ratios, so that a wild ticker counts only once."""
    log_ratios, days, errors = [], [], []
    for group in groups:
        model, baseline = group.model.sum(dtype=float), group.baseline.sum(dtype=float)
        if model > 0 and baseline > 0:
            log_ratios.append(math.log(model / baseline))
            days.append(group.days)
            # Each row's share in the error of that logarithm, to first order.
            errors.append(group.model / model - group.baseline / baseline)
    if not log_ratios:
        return Comparison(None, None, "too_little_data")
    centre = float(np.mean(log_ratios))
    margin = margin_of(np.concatenate(days), np.concatenate(errors) / len(errors), horizon)
    if margin is None:
        return Comparison(math.exp(centre), None, "too_little_data")
    margin = max(margin, ROUNDING)
    low, high = math.exp(centre - margin), math.exp(centre + margin)
    verdict: Verdict = "better" if high < 1 else "worse" if low > 1 else "no_better"
    return Comparison(math.exp(centre), (low, high), verdict)


def margin_of(days: Days, errors: Floats, horizon: int) -> float | None:
    """The 95% margin of an estimate that is off by the sum of `errors`; None on too few dates."""
    offsets = (days - days.min()).astype("timedelta64[D]").astype(np.intp)
    by_date = np.bincount(offsets, errors)[np.bincount(offsets) > 0]
    blocks = min(len(by_date) // max(HORIZONS_PER_BLOCK * horizon, MIN_BLOCK_DAYS), MAX_BLOCKS)
    if blocks < MIN_BLOCKS:
        return None
    sums = np.add.reduceat(by_date, np.arange(blocks) * len(by_date) // blocks)
    return float(student_quantiles(0.975)[blocks - 1, 0] * math.sqrt(blocks) * sums.std(ddof=1))
