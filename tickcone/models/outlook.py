"""A forecast from a ticker's newest bar: in dated prices, and as the odds of one price."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from tickcone import limits
from tickcone.arrays import Matrix, NamedArrays
from tickcone.errors import BadInput
from tickcone.models.distribution import BANDS, GRID, Distribution
from tickcone.models.history import History
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.models.touch import chance_of_touch, habits_of
from tickcone.prices.series import PriceSeries

DEFAULT_DAYS = 10
LOWEST_LEVEL, HIGHEST_LEVEL = float(GRID[0]), float(GRID[-1])
MOST_LEVELS = 99
_WIDEST = np.log(1e6)


class Odds(NamedTuple):
    date: date
    close_below: float
    close_above: float
    touch: float


def refuse_two_horizons(days: int | None, until: date | None) -> None:
    if days and until:
        raise BadInput("days and until both set the horizon. Give only one of them.")


def horizon_for(series: PriceSeries, days: int | None, until: date | None) -> int:
    """Trading days ahead: as given, or those up to and including `until`."""
    if until is None:
        return days or DEFAULT_DAYS
    refuse_two_horizons(days, until)
    coming = series.calendar.days_after(series.last_date, limits.FORECAST_DAYS + 1)
    count = int(np.searchsorted(coming, np.datetime64(until), side="right"))
    if not 1 <= count <= limits.FORECAST_DAYS:
        raise BadInput(
            f"Choose a date from {coming[0]} to {coming[-2]}: those are the "
            f"{limits.FORECAST_DAYS} trading days after the last price of {series.symbol}."
        )
    return count


def from_last_bar(
    forecaster: Forecaster, history: History, market: Market, horizons: Sequence[int]
) -> Distribution:
    """It has one origin, which knows every report date that has been given."""
    origins = np.array([len(history.bars) - 1])
    return forecaster.distribution(history.live, market, origins, horizons)


def day_by_day(forecaster: Forecaster, history: History, market: Market, days: int) -> Matrix:
    """Quantiles of the log return on each coming day, shaped (day, level of GRID)."""
    quantiles: Matrix = from_last_bar(forecaster, history, market, range(1, days + 1)).quantiles[0]
    return quantiles.astype(np.float64)


def in_prices(
    series: PriceSeries, quantiles: Matrix, model: str, levels: Sequence[float] = ()
) -> NamedArrays:
    """`day_by_day` as columns: date, horizon, the bands, volatility, and `level_name`s."""
    horizons = np.arange(1, len(quantiles) + 1)
    distribution = Distribution(quantiles, horizons.astype(float))
    _refuse_if_useless(distribution, series.symbol, model)
    last_close = series.bars.close[-1]
    others = last_close * np.exp(distribution.at(np.array(levels, float)))
    return {
        "date": series.calendar.days_after(series.last_date, len(quantiles)),
        "horizon": horizons,
        **dict(zip(BANDS, last_close * np.exp(distribution.bands.T), strict=True)),
        "volatility": distribution.volatility,
        **dict(zip(map(level_name, levels), others.T, strict=True)),
    }


def level_name(level: float) -> str:
    return f"q{level}"


def odds_of(
    series: PriceSeries,
    forecaster: Forecaster,
    history: History,
    market: Market,
    price: float,
    days: int,
) -> Odds:
    distribution = from_last_bar(forecaster, history, market, range(1, days + 1))
    _refuse_if_useless(distribution, series.symbol, forecaster.name)
    move = np.full((1, days), np.log(price) - np.log(series.bars.close[-1]))
    below = distribution.chance_below(move)[0, -1].item()
    habits = habits_of(history.bars, np.array([len(history.bars) - 1]))
    # Each day's chance is an approximation, but a longer wait can never make a touch less likely.
    touch = chance_of_touch(distribution, move, habits).max().item()
    return Odds(
        series.calendar.days_after(series.last_date, days)[-1].item(), below, 1 - below, touch
    )


def _refuse_if_useless(distribution: Distribution, symbol: str, model: str) -> None:
    if not np.abs(distribution.bands).max() < _WIDEST:
        raise BadInput(
            f"The {model} model finds no useful range for {symbol} that far ahead: "
            "its recent moves are too wild. Ask for fewer days, or another model."
        )
