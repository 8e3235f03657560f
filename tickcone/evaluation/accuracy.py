"""How close one forecaster came, at one horizon."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from tickcone.arrays import Floats
from tickcone.evaluation.scoring import band, covered, pinball
from tickcone.models.distribution import MEDIAN


@dataclass(frozen=True)
class Accuracy:
    """Means over `windows` graded forecasts, in log returns. Errors are the median's."""

    windows: int
    pinball: float
    mse: float
    mae: float
    cover80: float
    cover95: float
    width: float  # of the 80% band
    # Among forecasts whose median took a side and whose price moved; None where there were none.
    direction: float | None


def accuracy_of(outcome: Floats, quantiles: Floats) -> Accuracy:
    """Of one or more graded rows."""
    median = quantiles[:, MEDIAN]
    low, high = band(quantiles, 80)
    calls = (outcome * median)[outcome * median != 0]
    return Accuracy(
        windows=len(outcome),
        pinball=float(pinball(outcome, quantiles).mean()),
        mse=float(np.square(outcome - median).mean()),
        mae=float(np.abs(outcome - median).mean()),
        cover80=float(covered(outcome, quantiles, 80).mean()),
        cover95=float(covered(outcome, quantiles, 95).mean()),
        width=float((high - low).mean()),
        direction=float((calls > 0).mean()) if len(calls) else None,
    )


def pooled_accuracy(parts: Sequence[Accuracy]) -> Accuracy:
    """The mean of one or more parts, each weighted by its windows."""
    windows = [part.windows for part in parts]
    means = np.average([astuple(part)[1:-1] for part in parts], axis=0, weights=windows)
    loss, mse, mae, cover80, cover95, width = means.tolist()
    calls = [(part.direction, part.windows) for part in parts if part.direction is not None]
    direction = sum(hit * n for hit, n in calls) / sum(n for _, n in calls) if calls else None
    return Accuracy(sum(windows), loss, mse, mae, cover80, cover95, width, direction)
