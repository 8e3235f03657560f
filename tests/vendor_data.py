"""Vendors' data can't be committed, so tests that need it skip where it is absent."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tickcone.prices.bars import Bars

DATA = Path(os.environ.get("TICKCONE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
MAIN_TICKERS = ["AAPL", "AMZN", "TSLA", "PLTR", "BTC-USD"]

needs_vendor_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="no recorded vendor data; TICKCONE_TEST_DATA names its folder"
)


def real_bars(symbol):
    frame = pd.read_csv(DATA / "prices" / f"{symbol}.csv")
    columns = frame[["Open", "High", "Low", "Close", "Volume"]].to_numpy(float).T.copy()
    return Bars(np.array(frame.Date.tolist(), "datetime64[D]"), *columns)
