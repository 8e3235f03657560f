"""Whether events that were given some odds happened that often."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Floats, Indices, Vector
from tickcone.models.distribution import Distribution
from tickcone.models.returns import outcomes
from tickcone.models.touch import chance_of_touch, extremes, habits_of
from tickcone.prices.bars import Bars

EVENTS = ("close_below", "close_above", "touch_below", "touch_above")
ODDS = (0.05, 0.1, 0.25, 0.5)


def count_events(
    distribution: Distribution, bars: Bars, origins: Indices, horizons: Sequence[int]
) -> Indices:
    """Shaped (event, horizon, 1 + odds): the windows graded, then how often each event happened.

    The price that had odds p was reached if the price that really was reached had odds of at most
    p. Touches are graded on highs and lows, and only where a whole window has them.
    """
    outcome = outcomes(bars.close, origins, horizons)
    below = distribution.chance_below(outcome)
    chances = [below, 1 - below]
    habits = habits_of(bars, origins)
    for side, extreme in zip((-1, 1), extremes(bars), strict=True):
        furthest = np.column_stack(
            [_running_peak(side * extreme, days)[origins] for days in horizons]
        )
        reach = np.maximum(furthest - side * np.log(bars.close[origins, None]), 0)
        chances.append(chance_of_touch(distribution, side * reach, habits))
    counts: Indices = (np.array(chances)[..., None] <= [1, *ODDS]).sum(axis=1)
    return counts


def _running_peak(values: Vector, days: int) -> Floats:
    """The largest of the `days` values after each; NaN if one is, or lies past the end."""
    peak, reach = np.append(values[1:], np.full(days, np.nan)), 1
    while reach < days:
        step = min(reach, days - reach)
        peak, reach = np.maximum(peak[:-step], peak[step:]), reach + step
    return peak
