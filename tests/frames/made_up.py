"""Frames of generated prices."""

import pandas as pd

from tests.generated import random_walk


def frame_of(bars, ticker):
    return pd.DataFrame({"ticker": ticker, **vars(bars)})


def two_tickers(count=700):
    frames = [frame_of(random_walk(count, seed), name) for seed, name in enumerate(["KO", "PEP"])]
    return pd.concat(frames, ignore_index=True)


def quarterly_reports(ticker="KO", timing="before_open", last="2024-07-09"):
    dates = pd.date_range(end=last, periods=14, freq="91D")
    return pd.DataFrame({"ticker": ticker, "date": dates, "timing": timing})
