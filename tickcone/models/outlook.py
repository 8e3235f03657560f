"""A forecast from a ticker's newest bar, in log returns and in dated prices."""

import numpy as np

from tickcone.arrays import Days, Floats, Matrix
from tickcone.errors import BadInput
from tickcone.models.history import History
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.prices.series import PriceSeries

_WIDEST = np.log(1e6)


def from_last_bar(forecaster: Forecaster, history: History, market: Market, days: int) -> Matrix:
    """Quantiles of the log return on each coming day, shaped (day, level)."""
    last = np.array([len(history.bars) - 1])
    quantiles: Matrix = forecaster.predict(history, market, last, range(1, days + 1))[0]
    return quantiles.astype(np.float64)


def in_prices(series: PriceSeries, log_returns: Floats, model: str) -> tuple[Days, Matrix]:
    """The coming trading days, and the prices that `from_last_bar`'s quantiles stand for."""
    if not np.abs(log_returns).max() < _WIDEST:
        raise BadInput(
            f"The {model} model finds no useful range for {series.symbol} that far ahead: "
            "its recent moves are too wild. Ask for fewer days, or another model."
        )
    dates = series.calendar.days_after(series.last_date, len(log_returns))
    return dates, series.bars.close[-1] * np.exp(log_returns)
