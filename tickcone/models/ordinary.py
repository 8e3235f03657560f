"""A history of ordinary trading days, which is all that a model has to understand.

Time that was not traded is no calm spell, and a report's jump is no wild one. Both are taken out
here, and the jumps are measured, so that they can be put back where reports are due.
"""

from dataclasses import replace

import numpy as np

from tickcone.arrays import Floats, Indices, Vector
from tickcone.models.history import History, once_per_history
from tickcone.models.returns import MIN_VARIANCE, daily_returns, decayed_sum, ewma
from tickcone.models.usable import MIN_BARS, untraded
from tickcone.prices.bars import Bars

# A report day's move in ordinary days' standard deviations, until a company has shown its own.
TYPICAL_JUMP, PRIOR_REPORTS = 3.5, 2.0
AFTERSHOCK = 0.12  # the part of a jump's variance that comes again on the day after
JUMP_HALF_LIFE = 750  # bars
LARGEST_JUMP = 12
QUIET_HALF_LIFE = 400
MEAN_SIZE = 0.8  # of a normal move, in standard deviations


@once_per_history
def traded_days(history: History) -> tuple[History, Indices]:
    """One bar for each day with a trade; and for each bar given, the last of those by then.

    A move that took n sessions counts as one of 1/√n its size. The first bars always stay, so
    that any origin has as many before it as a forecast needs.
    """
    kept = ~untraded(history.bars)
    kept[:MIN_BARS] = True
    traded = history if kept.all() else history[kept]
    return _with_moves_scaled(traded, traded.sessions_elapsed**-0.5), kept.cumsum() - 1


@once_per_history
def without_reports(history: History) -> tuple[History, Vector]:
    """The history with each report's move cut to an ordinary day's size.

    And at each bar, the variance that one coming report adds, judged by the reports so far.
    """
    met = history.schedule.met_by(history.sessions)
    if not len(met) or not len(history.schedule.date):
        return history[:], met
    returns, ordinary = daily_returns(history.bars.close), met == 0
    squares, weight = ewma(np.array([ordinary * returns**2, ordinary]), QUIET_HALF_LIFE)
    quiet = np.maximum(squares / np.maximum(weight, 1e-9), MIN_VARIANCE)
    size = np.minimum(np.abs(returns) / np.sqrt(quiet), LARGEST_JUMP) / MEAN_SIZE
    # Of two days that share a report, one is ordinary, and its expected size is taken off.
    sizes, reports = decayed_sum(
        np.array([~ordinary * (size - 1 + met), met]), 0.5 ** (1 / JUMP_HALF_LIFE)
    )
    jump = (PRIOR_REPORTS * TYPICAL_JUMP + sizes) / (PRIOR_REPORTS + reports)
    excess = np.maximum(jump**2 - 1, 0)
    expected = np.append(excess[:1], excess[:-1])
    return _with_moves_scaled(history, (1 + met * expected) ** -0.5), excess * quiet


def _with_moves_scaled(history: History, factors: Floats) -> History:
    """Where a move is scaled, the rest of the bar no longer fits it, and becomes unknown."""
    if (factors == 1).all():
        return history[:]  # not itself, as `once_per_history` asks
    bars = history.bars
    change = np.diff(np.log(bars.close), prepend=np.log(bars.close[0])) * (factors - 1)
    scale = np.exp(change.cumsum().clip(-300, 300))
    same = np.where(factors == 1, 1, np.nan)
    opens, highs, lows = (column * scale * same for column in (bars.open, bars.high, bars.low))
    return replace(
        history, bars=Bars(bars.date, opens, highs, lows, bars.close * scale, bars.volume * same)
    )
