"""The chance that a price is reached on the way, and not only at the last close."""

from typing import NamedTuple

import numpy as np

from tickcone.arrays import Floats, Indices, Vector
from tickcone.models.distribution import CENTRE, Distribution
from tickcone.models.returns import daily_returns, ewma, variance
from tickcone.prices.bars import Bars

# A day's range over twice its move. It is 1 for Brownian motion, and gaps make it a little less.
USUAL_RANGE_RATIO = 0.93
RANGE_GAIN, RANGE_DECAY = 0.7, 0.3  # how much of a ticker's own ratio counts, and how that fades
REBOUND = 0.015  # Over many days, prices come back from extremes more than a random walk does.
# How far a gap lands past a price, in standard deviations: of a night, and of a report's jump.
NIGHT_OVERSHOOT, JUMP_OVERSHOOT = 0.025, 0.35
MOST_SWING = 2  # times the long-run daily volatility


def extremes(bars: Bars) -> tuple[Vector, Vector]:
    """The logarithm of each day's low and high; NaN where the bar has no sound ones."""
    sound = (bars.low > 0) & (bars.low <= bars.high) & (bars.high < np.inf)
    low, high = np.minimum(bars.low, bars.close), np.maximum(bars.high, bars.close)
    return np.log(np.where(sound, low, np.nan)), np.log(np.where(sound, high, np.nan))


class Habits(NamedTuple):
    """How a ticker's days have gone, up to each origin."""

    range_ratio: Floats  # how far they strayed, beside where they closed
    volatility: Floats  # about their mean move


def habits_of(bars: Bars, origins: Indices) -> Habits:
    low, high = extremes(bars)
    close = np.log(bars.close)
    before = np.append(close[:1], close[:-1])
    span, move = np.maximum(high, before) - np.minimum(low, before), np.abs(close - before)
    sound = (high > low) & (span < 1)
    spans, moves = ewma(np.where(sound, [span, 2 * move], 0), 250)
    ratio = ((spans + 1e-7 * USUAL_RANGE_RATIO) / (moves + 1e-7)).clip(0.5, 3)
    returns = daily_returns(bars.close)
    volatility = np.sqrt(variance(returns - ewma(returns, 60), 250))
    return Habits(ratio[origins, None], volatility[origins, None])


def chance_of_touch(distribution: Distribution, move: Floats, habits: Habits) -> Floats:
    """That the price trades at or beyond `move` on any day up to the horizon.

    `move` is shaped (origin, horizon). By the reflection principle, as many paths touch and come
    back as end beyond. Drift tilts that as it does for Brownian motion, and a path that gaps past
    the price has further to come back.
    """
    from scipy.special import erfc, erfcx

    # From here on the price is seen as lying above, whichever side it is on.
    side = np.where(move < 0, -1, 1)
    drift, spread = side * distribution.quantiles[..., CENTRE], distribution.volatility
    days = distribution.days
    # A cash fund's spread is mostly doubt about its rate, which turns no path around.
    swing = np.minimum(spread, MOST_SWING * habits.volatility * np.sqrt(days))

    def ends_beyond(distance: Floats) -> Floats:
        below = distribution.chance_below(side * distance)
        return np.where(side > 0, 1 - below, below)

    def mills_ratio(distance: Floats) -> Floats:
        value: Floats = erfcx((distance / swing / np.sqrt(2)).clip(min=-25))
        return value

    stray = 1 + RANGE_GAIN * (habits.range_ratio - USUAL_RANGE_RATIO) / days**RANGE_DECAY
    far = np.abs(move) / stray / days**REBOUND
    # A report's gap matters only to the paths that have not touched before it.
    early, ever = (
        erfc(far / spread / np.sqrt(2 * share + 1e-30))
        for share in (distribution.share_before_report, 1)
    )
    gapped = distribution.report_share * (1 - early / np.maximum(ever, 1e-300))
    far += NIGHT_OVERSHOOT * swing / np.sqrt(days) + JUMP_OVERSHOOT * gapped * spread
    # Two forms of the same term, each of which stays bounded for its own sign of the drift.
    towards, away = np.maximum(drift, 0), np.minimum(drift, 0)
    came_back = np.exp(2 * away * far / swing**2) * ends_beyond(far + 2 * away)
    came_back *= mills_ratio(far + towards) / mills_ratio(far - towards)
    chance = np.maximum(ends_beyond(far) + came_back, ends_beyond(np.abs(move)))
    return np.where(move == 0, 1, chance.clip(max=1))
