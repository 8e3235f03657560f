"""The library's public face: the only part that takes and gives pandas DataFrames."""

from tickcone.frames.analysis import pca, trend
from tickcone.frames.backtests import Backtest, backtest, score
from tickcone.frames.model import Model, fit, load
from tickcone.frames.reading import read_prices
from tickcone.frames.reports import read_reports

__all__ = [
    "Backtest",
    "Model",
    "backtest",
    "fit",
    "load",
    "pca",
    "read_prices",
    "read_reports",
    "score",
    "trend",
]
