"""How often the bands held when it matters most: an average can hide a fault on those days."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Indices, Mask
from tickcone.evaluation.scoring import covered
from tickcone.models.distribution import MEDIAN
from tickcone.models.history import History
from tickcone.models.returns import daily_returns, variance

# By name, how many forecasts were in a situation and how many of those came true.
Counts = dict[str, tuple[int, int]]
SHARES = ("under_median", "calm_cover80", "wild_cover80", "report_cover80", "report_cover95")


def wildness(history: History) -> Floats:
    """At each bar, the variance of recent weeks over that of recent years."""
    returns = daily_returns(history.bars.close)
    return variance(returns, 11) / variance(returns, 500)


def holds_a_report(history: History, origins: Indices, horizons: Sequence[int]) -> Mask:
    """Whether one moved the price within the window, shaped (origin, horizon)."""
    met = history.schedule.met_by(history.sessions).cumsum()
    holds: Mask = met.take(origins[:, None] + np.array(horizons), mode="clip") > met[origins, None]
    return holds


def count_situations(outcome: Floats, quantiles: Floats, wild: Floats, reported: Mask) -> Counts:
    """Of one or more graded rows. Calm and wild are the outer fifths of them by `wildness`."""
    in80, in95 = (covered(outcome, quantiles, percent) for percent in (80, 95))
    calm_below, wild_above = np.quantile(wild, [0.2, 0.8])
    events = (
        outcome < quantiles[:, MEDIAN],
        in80[wild <= calm_below],
        in80[wild >= wild_above],
        in80[reported],
        in95[reported],
    )
    return {name: (len(one), int(one.sum())) for name, one in zip(SHARES, events, strict=True)}


def shares_of(parts: Sequence[Counts]) -> dict[str, float | None]:
    """Over all the parts' rows; None for a situation that never arose."""
    totals = {name: np.sum([part[name] for part in parts], axis=0).tolist() for name in SHARES}
    shares = {name: true / count if count else None for name, (count, true) in totals.items()}
    return shares | {"report_windows": totals["report_cover80"][0]}
