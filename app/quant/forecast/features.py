"""What the pooled network reads at each bar. All of it is free of the price's unit."""

from dataclasses import dataclass

import numpy as np

from app.arrays import Days, Floats, Vector
from app.bars import Bars
from app.quant.forecast.interface import History
from app.quant.forecast.market import Market, mood_of
from app.quant.forecast.series import daily_returns, decayed_sum, ewma, variance

QUARTER_DAYS = 91
MAX_INPUT = 5


@dataclass(frozen=True)
class Features:
    inputs: Floats  # (feature, bar)
    now: Floats  # daily variance at each bar
    usual: Floats  # and over recent years


def features_of(history: History, market: Market) -> Features:
    bars = history.bars
    returns = daily_returns(bars.close)
    fast, recent, season, half_year, usual = (variance(returns, h) for h in (3, 10, 40, 120, 500))
    now = (recent + half_year) / 2
    scale = np.sqrt(now)
    move = returns / np.append(scale[0], scale[:-1])
    size = np.abs(move).clip(max=6)
    inputs = np.vstack(
        [
            move / 2,
            size - 0.7,
            np.log(np.array([fast, recent, season, usual]) / now),
            np.log(scale / 0.02).clip(-2, 2) / 2,
            3 * ewma(move, 4),
            _against_its_past(_true_range(bars, returns)),
            _against_its_past(bars.volume),
            market.mood_at(history.closed_at, mood_of(returns)),
            _quarterly_echo(bars.date, size - ewma(size, 20)),
        ]
    )
    return Features(inputs.clip(-MAX_INPUT, MAX_INPUT).astype(np.float32), now, usual)


def _true_range(bars: Bars, returns: Vector) -> Vector:
    sound = (bars.low > 0) & (bars.low < bars.high) & (bars.high < np.inf)
    high, low = (
        np.log(np.where(sound, edge, np.nan)) - np.log(bars.close) for edge in (bars.high, bars.low)
    )
    return np.subtract(np.maximum(high, -returns), np.minimum(low, -returns))


def _against_its_past(values: Vector) -> Floats:
    known = values > 0
    logs = np.log(np.where(known, values, 1))
    pair = np.array([logs, known])
    short, long = (np.divide(*(decayed_sum(pair, decay) + 1e-9)) for decay in (0.87, 0.99))
    return np.multiply([logs - long, 2 * (short - long)], known)


def _quarterly_echo(dates: Days, surprise: Floats) -> Floats:
    day = np.diff(dates, prepend=dates[:1]).astype(np.intp).clip(max=QUARTER_DAYS).cumsum()
    by_day = np.zeros(day[-1] + 9 * QUARTER_DAYS)
    for quarters in range(1, 9):
        by_day[day + quarters * QUARTER_DAYS] += surprise
    total = by_day.cumsum()
    return np.array([(total[day + ahead] - total[day]) / 4 / ahead**0.5 for ahead in (1, 7, 14)])
