"""What the pooled network reads at each bar. All of it is free of the price's unit."""

from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Floats, Mask, Vector
from tickcone.models.interface import History
from tickcone.models.lstm.earnings import earnings_inputs
from tickcone.models.market import Market, mood_of
from tickcone.models.series import daily_returns, ewma, variance
from tickcone.prices.bars import Bars

MAX_INPUT, MAX_MOVE = 5, 6
MEAN_SIZE = 0.72  # a daily return's usual size, in standard deviations
TINY = 1e-6


@dataclass(frozen=True)
class Features:
    inputs: Floats  # shaped (feature, bar), each near zero and of about unit size
    now: Floats  # the daily variance of recent weeks and months
    usual: Floats  # and of recent years


def features_of(history: History, market: Market) -> Features:
    bars = history.bars
    returns = daily_returns(bars.close).astype(np.float32)
    fast, recent, season, half_year, usual = (variance(returns, h) for h in (3, 10, 40, 120, 500))
    now = (recent + half_year) / 2
    scale = np.sqrt(now)
    move = returns / _day_before(scale)
    size = np.minimum(np.abs(move), MAX_MOVE)
    gap = np.minimum(_overnight_gap(bars) / _day_before(scale), MAX_MOVE)
    swing = _swing(bars, np.abs(returns))
    volume_surprise, volume_trend = _volume(bars.volume)
    mood = market.mood_at(history.closed_at - history.fixed_early, mood_of(returns))
    own_news = gap + size / (1 + np.abs(mood[0]) / 2)
    rows = [
        move / 2,
        3 * ewma(move, 4),
        size - MEAN_SIZE,
        gap - 0.3,
        *(np.log(other / now) for other in (fast, recent, season, usual)),
        np.log(scale / 0.02).clip(-2, 2) / 2,
        *(2 * np.log((ewma(swing, h) + TINY) / (MEAN_SIZE * scale)) for h in (1, 5, 20, 100)),
        2 * volume_surprise,
        3 * volume_trend,
        *(np.log(2 * ewma(np.minimum(returns, 0) ** 2, h) / now + 0.1) for h in (5, 20)),
        _drawdown(returns / np.sqrt(usual)),
        *_calendar(bars.date),
        *mood,
        *earnings_inputs(bars.date, volume_surprise, own_news),
    ]
    inputs = np.array(rows, np.float32)
    return Features(inputs.clip(-MAX_INPUT, MAX_INPUT, out=inputs), now, usual)


def _day_before(values: Floats) -> Floats:
    return np.append(values[:1], values[:-1])


def _log(values: Vector) -> Vector:
    """NaN for whatever can't be a price or a volume."""
    return np.log(np.where((values > 0) & (values < np.inf), values, np.nan))


def _known_mean(values: Floats, half_life: float) -> Floats:
    """The running mean of the values that are not NaN."""
    known = ~np.isnan(values)
    total, weight = ewma(np.array([np.where(known, values, 0), known], np.float32), half_life)
    mean: Floats = total / np.maximum(weight, TINY)
    return mean


def _drawdown(moves: Floats) -> Floats:
    """How far the price is under a peak that slowly fades, in a year's standard deviations."""
    path = np.cumsum(moves + 0.05, dtype=float)
    fall: Floats = np.maximum.accumulate(path) - path
    return fall / 16 - 0.3


def _calendar(dates: Days) -> list[Mask]:
    """Mondays, Fridays, and the days before the lull at the end of the year."""
    day = dates.astype(np.intp)
    to_new_year = -day % 365.2425
    return [day % 7 == 4, day % 7 == 1, (to_new_year > 2) & (to_new_year < 15)]


def _overnight_gap(bars: Bars) -> Floats:
    """The size of the move from the last close to an open that lies within its own bar."""
    gap = np.abs(_log(bars.open) - _day_before(np.log(bars.close)))
    sound = (bars.low <= bars.open) & (bars.open <= bars.high) & (gap < 1)
    return np.where(sound, gap, 0).astype(np.float32)


def _swing(bars: Bars, size: Floats) -> Floats:
    """The high-low range, a steadier measure than the return's size, rescaled to match that.

    The size itself stands in where the range is missing or makes no sense.
    """
    span = _log(bars.high) - _log(bars.low)
    sound = (span > 0) & (span < 2)
    matched_size, matched_span = ewma(np.where(sound, [size, span], 0).astype(np.float32), 250)
    rescaled = span * matched_size / np.maximum(matched_span, TINY)
    return np.where(sound, rescaled, size).astype(np.float32)


def _volume(volume: Vector) -> tuple[Floats, Floats]:
    """Log volume against its last weeks, and those against its last year; zero where unknown."""
    logs = _log(volume)
    known = ~np.isnan(logs)
    logs -= logs[known.argmax()]  # so that an empty past reads as the first known volume
    surprise = logs - _day_before(_known_mean(logs, 10))
    trend = _known_mean(logs, 20) - _known_mean(logs, 250)
    return np.where(known, surprise, 0).clip(-2, 2).astype(np.float32), trend * known
