"""What the pooled network reads at each bar. All of it is free of the price's unit."""

from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Floats, Mask, Vector
from tickcone.models.centre import daily_drift
from tickcone.models.history import History
from tickcone.models.lstm.earnings import earnings_inputs
from tickcone.models.market import MOODS, Market
from tickcone.models.returns import daily_returns, ewma, variance
from tickcone.prices.bars import Bars

MAX_INPUT, MAX_MOVE = 5, 6
MEAN_SIZE = 0.72  # a daily return's usual size, in standard deviations
TYPICAL_GAP = 0.3  # the same for the move from a close to the next open
TYPICAL_VOLATILITY = 0.02
TYPICAL_DRAWDOWN = 0.3
PEAK_DECAY = 0.05  # standard deviations a day
TINY = 1e-6


@dataclass(frozen=True)
class Features:
    inputs: Floats  # shaped (feature, bar), each near zero and of about unit size
    now: Floats  # the daily variance of recent weeks and months
    usual: Floats  # and of recent years
    drift: Vector  # the median log return of a coming day
    surprises: Vector  # each day's log return, less the drift that was expected of it


def features_of(history: History, market: Market) -> Features:
    """The inputs at every bar. A number in an input's name is a half-life in bars.

    The plain factors and offsets only bring each input near zero and to about unit size. Stored
    weights depend on the inputs' order, so a new one goes last.
    """
    bars = history.bars
    drift = daily_drift(history)
    surprises = daily_returns(bars.close) - np.append(0, drift[:-1])
    returns = surprises.astype(np.float32)
    fast, recent, season, half_year, usual = (variance(returns, h) for h in (3, 10, 40, 120, 500))
    now = (recent + half_year) / 2
    scale = np.sqrt(now)
    move = returns / _day_before(scale)
    size = np.minimum(np.abs(move), MAX_MOVE)
    gap = np.minimum(_overnight_gap(bars) / _day_before(scale), MAX_MOVE)
    swing = _swing(bars, np.abs(returns))
    volume_surprise, volume_trend = _volume(bars.volume)
    mood = market.mood_at(history.closed_at - history.fixed_early, returns)
    own_news = gap + size / (1 + np.abs(mood[0]) / 2)
    reported = history.schedule.met_by(history.sessions)
    squared_falls = np.minimum(returns, 0) ** 2
    inputs = {
        "return": move / 2,  # in units of the volatility that was expected of the day
        "momentum": 3 * ewma(move, 4),
        "return_size": size - MEAN_SIZE,
        "overnight_gap": gap - TYPICAL_GAP,
        "variance_of_days": np.log(fast / now),
        "variance_of_weeks": np.log(recent / now),
        "variance_of_months": np.log(season / now),
        "variance_of_years": np.log(usual / now),
        "volatility_level": np.log(scale / TYPICAL_VOLATILITY).clip(-2, 2) / 2,
        **{
            f"range_{days}": 2 * np.log((ewma(swing, days) + TINY) / (MEAN_SIZE * scale))
            for days in (1, 5, 20, 100)
        },
        "volume_surprise": 2 * volume_surprise,
        "volume_trend": 3 * volume_trend,
        **{
            f"downside_variance_{days}": np.log(2 * ewma(squared_falls, days) / now + 0.1)
            for days in (5, 20)
        },
        "drawdown": _drawdown(returns / np.sqrt(usual)),
        **_calendar(bars.date),
        **{f"market_{name}": values for name, values in zip(MOODS, mood, strict=True)},
        **earnings_inputs(bars.date, volume_surprise, own_news),
        "is_report_day": 3 * reported,
        "reported_lately": 8 * ewma(reported, 2),
        **{f"gap_{days}": np.log(ewma(gap * scale, days) / scale + 0.1) + 1 for days in (5, 30)},
        "range_2": 2 * np.log((ewma(swing, 2.3) + TINY) / (MEAN_SIZE * scale)),
        "range_today": swing / scale - MEAN_SIZE,
    }
    rows = np.array(list(inputs.values()), np.float32)
    return Features(rows.clip(-MAX_INPUT, MAX_INPUT, out=rows), now, usual, drift, surprises)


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
    path = np.cumsum(moves + PEAK_DECAY, dtype=float)
    fall: Floats = np.maximum.accumulate(path) - path
    return fall / 16 - TYPICAL_DRAWDOWN  # A year has about 16² trading days.


def _calendar(dates: Days) -> dict[str, Mask]:
    days_to_new_year = -dates.astype(np.intp) % 365.2425
    return {
        "is_monday": np.is_busday(dates, weekmask="Mon"),
        "is_friday": np.is_busday(dates, weekmask="Fri"),
        "before_year_end_lull": (days_to_new_year > 2) & (days_to_new_year < 15),
    }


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
