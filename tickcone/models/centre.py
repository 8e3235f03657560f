"""A ticker's own drift, which no other ticker has any part in."""

import numpy as np

from tickcone.arrays import Indices, Vector
from tickcone.models.history import History, once_per_history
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


@once_per_history
def daily_drift(history: History) -> Vector:
    """The median log return of a day, as known at each bar.

    The ticker's own Sharpe ratio is shrunk towards what its kind of risk usually earns, and less
    so the longer its record is.
    """
    returns, year = daily_returns(history.bars.close), history.sessions_a_year
    recent = np.sqrt((variance(returns, 10) + variance(returns, 120)) / 2)
    # The volatility of the day before, once there is enough of a past to measure it.
    expected = np.append(recent[:20], recent[19:-1])
    moves = (returns / expected).clip(-LARGEST_MOVE, LARGEST_MOVE)
    # The part of the daily swings that is still there after a quarter.
    lasting = reversion_factor(returns, [60])[:, 0].clip(max=1)
    # Of the capped moves, or a crash would raise the reward that is expected for the risk.
    volatility = np.sqrt(variance(moves * expected, 500) * year) * lasting
    # A move that took n sessions has been cut to 1/√n, but it holds the drift of all n.
    sessions = history.sessions_elapsed
    columns = np.array([moves * np.sqrt(sessions), returns * np.sqrt(sessions), sessions])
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
    return _or_recent(sharpe * volatility / year, returns, sessions)


def _share_of_reward(moves: Vector) -> Vector:
    """From 1 for what grows wild after falls, as shares do, to −1 for what does after rises."""
    trend_before = np.append(0, ewma(moves, 5)[:-1])
    wildness = np.abs(moves) - 0.75
    total, days = decayed_sum(
        np.array([trend_before * wildness, np.ones(len(moves))]), 0.5 ** (1 / 2000)
    )
    share: Vector = (1 - HEDGE_GAIN * total / (days + 250)).clip(-1, 1)
    return share


def _or_recent(drift: Vector, returns: Vector, sessions: Indices) -> Vector:
    """Follows the last months where they leave no doubt, as when a cash fund's rate has changed."""
    columns = np.array([returns * np.sqrt(sessions), sessions, returns**2])
    per_bar, bar_length, square = ewma(columns, RECENT_HALF_LIFE)
    mean = per_bar / bar_length
    days = np.minimum(2 * RECENT_HALF_LIFE / np.log(2), np.arange(1, len(returns) + 1))
    spread = np.maximum(square - mean * per_bar, 0)
    certain = (1 - UNMISTAKABLE**2 * spread / days / ((mean - drift) ** 2 + 1e-30)).clip(min=0)
    followed: Vector = drift + (mean - drift) * certain / (1 + (spread / CASH_VOLATILITY**2) ** 2)
    return followed
