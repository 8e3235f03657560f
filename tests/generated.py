"""Made-up prices."""

import numpy as np
import pandas as pd

from tickcone.prices.bars import Bars
from tickcone.prices.calendars import calendar_named


def trading_days(count, end="2024-06-28", calendar="XNYS"):
    last = np.datetime64(end)
    return calendar_named(calendar).days_between(last - 2 * count - 30, last)[-count:]


def bars_of(closes, dates=None, **when):
    close = np.array(closes, float)
    dates = trading_days(len(close), **when) if dates is None else np.array(dates, "datetime64[D]")
    volume = 1e6 + 1000 * (dates.astype(int) % 13)
    return Bars(dates, close.copy(), close * 1.01, close * 0.99, close, volume)


def random_walk(count=600, seed=0, volatility=0.015, **when):
    steps = np.random.default_rng(seed).normal(0, volatility, count)
    return bars_of((100 * np.exp(steps.cumsum())).round(4), **when)


def scaled(bars, factor):
    """As Yahoo shows the past after a split of 1 / factor."""
    return Bars(bars.date, *bars.values()[:4] * factor, (bars.volume / factor).round())


def as_csv(bars, **more):
    names = ["Open", "High", "Low", "Close", "Volume"]
    columns = {"Date": bars.date, **dict(zip(names, bars.values(), strict=True)), **more}
    return pd.DataFrame(columns).to_csv(index=False).encode()


def long_file(walks):
    """Many tickers' bars as one CSV."""
    files = [as_csv(bars, Ticker=symbol).split(b"\n", 1) for symbol, bars in walks.items()]
    return files[0][0] + b"\n" + b"".join(rows for _, rows in files)
