"""Generated price histories."""

from dataclasses import replace

import numpy as np

from tickcone.models.history import History
from tickcone.prices.bars import Bars

ZURICH, NEW_YORK, MIDNIGHT = 16 * 60 + 30, 21 * 60, 24 * 60  # closing minutes, UTC


def dated(bars, closes_at=NEW_YORK):
    return History(bars, bars.date.astype("datetime64[m]") + closes_at, trading_days=bars.date)


def generated(seed, count, volatility=0.02, closes_at=NEW_YORK, start="2010-01-04"):
    """A driftless walk in eight steps a day, which give each bar a true high and low."""
    rng = np.random.default_rng(seed)
    steps = rng.normal(size=(count, 8)) * np.reshape(volatility, (-1, 1)) / np.sqrt(8)
    path = 100 * np.exp(steps.cumsum().reshape(count, 8))
    volume = np.round(1e6 * rng.lognormal(0, 0.3, count))
    weekmask = "1111111" if closes_at == MIDNIGHT else "1111100"
    days = np.busday_offset(start, np.arange(count), roll="forward", weekmask=weekmask)
    return dated(Bars(days, path[:, 0], path.max(1), path.min(1), path[:, -1], volume), closes_at)


def clustered_volatility(seed, count):
    """Calm and wild spells of some weeks each, around 2% a day."""
    level, levels = 0.0, []
    for shock in np.random.default_rng([seed, 1]).normal(0, 0.14, count):
        level = 0.97 * level + shock
        levels.append(level)
    return 0.02 * np.exp(levels)


def clustered(seed, count, **options):
    return generated(seed, count, clustered_volatility(seed, count), **options)


def with_columns(history, **columns):
    count = len(history.bars)
    filled = {
        name: np.broadcast_to(values, count).astype(float) for name, values in columns.items()
    }
    return replace(history, bars=replace(history.bars, **filled))


def scaled(history, factor):
    """Every price and volume times `factor`, which is one number or one per bar."""
    return replace(history, bars=Bars(history.bars.date, *(history.bars.values() * factor)))


def every_origin(history):
    return np.arange(59, len(history.bars))
