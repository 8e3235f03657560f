"""A ticker's own drift, which no other ticker has any part in."""

import numpy as np

from tickcone.arrays import Vector
from tickcone.models.history import History
from tickcone.models.returns import daily_returns, decayed_sum, ewma, variance
from tickcone.models.reversion import reversion_factor

# What to expect before a ticker has a record, in log return a year: a reward for its risk up to
# that of shares, less the drag of volatility on the median.
SHARPE_RATIO, MOST_REWARD, DRAG = 0.35, 0.10, 0.15
# How far true Sharpe ratios lie from that, as a variance. A currency's lie much closer.
PRIOR_VARIANCE, CURRENCY_PRIOR_VARIANCE = 0.1, 0.01
# A record far below the prior widens it: the decay of inverse and volatility funds is built in.
# One far above does not, since the past's winners are tracked because they won.
HEAVY_TAIL = 0.4
RECORD_HALF_LIFE = 5000  # bars
LARGEST_MOVE = 3  # standard deviations, so that the drift is the median's and not the mean's
HEDGE_GAIN = 100
RECENT_HALF_LIFE, UNMISTAKABLE = 40, 3.0  # bars; standard errors
CASH_VOLATILITY = 0.001  # a day. Well above it, a strong run is a rally and not a rate.


def daily_drift(history: History) -> Vector:
    """The median log return of a day, as known at each bar.

    The ticker's own Sharpe ratio is shrunk towards what its kind of risk usually earns, and less
    so the longer its record is.
    """
    returns, year = daily_returns(history.bars.close), history.sessions_a_year
    # The part of the daily swings that is still there after a quarter.
    lasting = reversion_factor(returns, [60])[:, 0].clip(max=1)
    volatility = np.sqrt(variance(returns, 500) * year) * lasting
    recent = np.sqrt((variance(returns, 10) + variance(returns, 120)) / 2)
    # Against the volatility of the day before, once there is enough of a past to measure it.
    moves = (returns / np.append(recent[:20], recent[19:-1])).clip(-LARGEST_MOVE, LARGEST_MOVE)
    columns = np.array([moves, returns, np.ones(len(moves))])
    total_moves, total_returns, days = decayed_sum(columns, 0.5 ** (1 / RECORD_HALF_LIFE))
    years = days / year
    # Standardised moves keep one crash from outweighing a decade. But where moves are undone, as in
    # a saw-tooth, only the plain returns add up to where the price has gone.
    plain, standardised = total_returns / years / volatility, total_moves / days * np.sqrt(year)
    own = plain + (standardised - plain) * lasting**2

    prior, prior_variance = np.zeros(len(moves)), CURRENCY_PRIOR_VARIANCE
    if not history.is_currency:
        reward = np.minimum(SHARPE_RATIO, MOST_REWARD / volatility) * _share_of_reward(moves)
        prior, prior_variance = reward - DRAG * volatility, PRIOR_VARIANCE
    evidence = prior_variance * years * (1 + HEAVY_TAIL * years * np.minimum(own - prior, 0) ** 2)
    sharpe = prior + (own - prior) * evidence / (1 + evidence)
    return _or_recent(sharpe * volatility / year, returns)


def _share_of_reward(moves: Vector) -> Vector:
    """From 1 for what grows wild after falls, as shares do, to −1 for what does after rises."""
    trend_before = np.append(0, ewma(moves, 5)[:-1])
    wildness = np.abs(moves) - 0.75
    total, days = decayed_sum(
        np.array([trend_before * wildness, np.ones(len(moves))]), 0.5 ** (1 / 2000)
    )
    share: Vector = (1 - HEDGE_GAIN * total / (days + 250)).clip(-1, 1)
    return share


def _or_recent(drift: Vector, returns: Vector) -> Vector:
    """Follows the last months where they leave no doubt, as when a cash fund's rate has changed."""
    mean, square = ewma(np.array([returns, returns**2]), RECENT_HALF_LIFE)
    days = np.minimum(2 * RECENT_HALF_LIFE / np.log(2), np.arange(1, len(returns) + 1))
    spread = np.maximum(square - mean**2, 0)
    certain = (1 - UNMISTAKABLE**2 * spread / days / ((mean - drift) ** 2 + 1e-30)).clip(min=0)
    followed: Vector = drift + (mean - drift) * certain / (1 + (spread / CASH_VOLATILITY**2) ** 2)
    return followed
