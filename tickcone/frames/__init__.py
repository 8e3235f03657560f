"""The library's public face: the only part that takes and gives pandas DataFrames."""

from tickcone.frames.analysis import pca, trend
from tickcone.frames.backtests import Backtest, backtest, score
from tickcone.frames.holdings import read_holdings
from tickcone.frames.model import Model, fit, load
from tickcone.frames.news import briefing
from tickcone.frames.portfolios import Portfolio, PortfolioBacktest, PortfolioRisk
from tickcone.frames.reading import read_prices
from tickcone.frames.reports import read_reports

__all__ = [
    "Backtest",
    "Model",
    "Portfolio",
    "PortfolioBacktest",
    "PortfolioRisk",
    "backtest",
    "briefing",
    "fit",
    "load",
    "pca",
    "read_holdings",
    "read_prices",
    "read_reports",
    "score",
    "trend",
]
