"""Forecast price ranges with their evidence, from DataFrames to DataFrames.

    import tickcone

    prices = tickcone.read_prices("KO.csv")
    model = tickcone.fit(prices)
    model.forecast(prices, days=10)

Importing it opens no database, asks no provider and writes nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tickcone.errors import BadInput, TickconeError, TickconeWarning, TooLarge

__version__ = "0.2.0"
__all__ = [
    "Backtest",
    "BadInput",
    "Model",
    "Portfolio",
    "PortfolioBacktest",
    "PortfolioRisk",
    "TickconeError",
    "TickconeWarning",
    "TooLarge",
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

if TYPE_CHECKING:
    from tickcone.frames import (
        Backtest,
        Model,
        Portfolio,
        PortfolioBacktest,
        PortfolioRisk,
        backtest,
        briefing,
        fit,
        load,
        pca,
        read_holdings,
        read_prices,
        read_reports,
        score,
        trend,
    )
else:

    def __getattr__(name: str) -> object:
        # On first use, so that the command line and compute processes start without pandas.
        if name in __all__:
            return getattr(import_module("tickcone.frames"), name)
        raise AttributeError(f"module 'tickcone' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
