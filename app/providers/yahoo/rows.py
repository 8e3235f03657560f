"""A chart's rows as bars, with what yfinance blurs read from the reply itself."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tickcone.arrays import Days
from tickcone.prices.bars import MAX_VOLUME, Bars

_COLUMNS = ["Open", "High", "Low", "Close", "Volume"]


def days_of(index: pd.Index) -> Days:
    # Going through UTC would move some bars by a day.
    return pd.DatetimeIndex(index).tz_localize(None).to_numpy("datetime64[D]")


def bars_of(frame: pd.DataFrame, chart: Mapping[str, Any]) -> Bars:
    """`frame` is yfinance's reading of `chart`. Today's bar may still be moving."""
    bars = Bars(days_of(frame.index), *frame[_COLUMNS].to_numpy(np.float64, copy=True).T)
    sent, meta = _as_sent(chart), chart["meta"]
    # yfinance gives 0 for a missing volume, which would pass for a day without trades.
    unknown = np.isin(bars.date, sent.date[np.isnan(sent.volume)]) & (bars.volume == 0)
    bars = replace(bars, volume=np.where(unknown, np.nan, bars.volume))

    if meta["instrumentType"] == "CURRENCY" and chart["timestamp"][-1] == meta.get(
        "regularMarketTime"
    ):
        # This row is the latest quote, while a day's own close is the price at its start.
        # yfinance prefers the quote where there are both.
        own = sent[:-1][sent.date[:-1] == sent.date[-1]]
        bars = bars[bars.date < sent.date[-1]].merged_with(own)
    if meta["instrumentType"] in ("CURRENCY", "FUTURE"):
        bars = bars[np.is_busday(bars.date)]  # A weekend's row is a quote that Yahoo drops later.

    values = bars.values()
    values[~np.isfinite(values)] = np.nan
    values[4, (values[4] < 0) | (values[4] > MAX_VOLUME)] = np.nan
    return Bars(bars.date, *values)[~np.isnan(values[3])]


def _as_sent(chart: Mapping[str, Any]) -> Bars:
    stamps = pd.to_datetime(np.array(chart["timestamp"]), unit="s", utc=True)
    quote = chart["indicators"]["quote"][0]
    columns = (np.array(quote[name.lower()], np.float64) for name in _COLUMNS)
    return Bars(days_of(stamps.tz_convert(chart["meta"]["exchangeTimezoneName"])), *columns)
