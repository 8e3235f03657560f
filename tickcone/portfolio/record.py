"""A forecast to publish, and its positions, kept so that it is graded as bought then and held."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from tickcone.errors import BadInput
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.portfolio.backtest import LEAST_PRICED, as_log_return
from tickcone.portfolio.baselines import riskmetrics
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.filling import filled
from tickcone.portfolio.forecast import outlook_of
from tickcone.portfolio.parts import Question, target_days
from tickcone.portfolio.rates import Leg
from tickcone.portfolio.valuation import STALE_DAYS, Quotes, Valuation
from tickcone.prices.calendars import calendar_named

# A position's value, and each leg's symbol, power and the ordinal date of the close that it had.
Frozen = tuple[float, Sequence[tuple[str, int, int]]]


class NightlyForecast(NamedTuple):
    """Lists are by horizon. Bands are log returns of the capital; the baseline is RiskMetrics."""

    origin: date
    first_close: np.datetime64  # after which it is no longer a forecast
    targets: list[date]
    bands: list[list[float]]
    baseline_bands: list[list[float]]


def nightly_forecast(
    valuation: Valuation, forecaster: Forecaster, market: Market, horizons: Sequence[int]
) -> NightlyForecast:
    exposures, capital = Exposures.of(valuation), valuation.capital
    if not exposures.derivatives()[0].any():
        raise BadInput("The portfolio holds nothing whose price moves.")
    last, ahead = np.array([len(exposures.days) - 1]), tuple(horizons)
    outlook = outlook_of(exposures, Question(forecaster, market, last, ahead, live=True))
    past = exposures.total_gain(filled(exposures, last[0], with_noise=True)) / capital
    return NightlyForecast(
        exposures.days[-1].item(),
        calendar_named(exposures.calendar_name).next_close(exposures.days[-1]),
        target_days(exposures, last, ahead)[0].tolist(),
        as_log_return(outlook.gains(outlook.moves.bands), capital)[0].tolist(),
        riskmetrics(exposures.as_one_ticker(past), last, ahead)[0].tolist(),
    )


def frozen(valuation: Valuation, origin: date) -> list[Frozen]:
    def priced_on(symbol: str) -> int:
        last = valuation.quotes.series[symbol].last_date
        # What a stale price had missed by the origin was no part of the forecast.
        is_recent = origin - timedelta(STALE_DAYS) <= last <= origin
        return (last if is_recent else origin).toordinal()

    return [
        (one.value, [(symbol, power, priced_on(symbol)) for symbol, power in one.legs])
        for one in valuation.moving
    ]


def gain_by(target: date, positions: Sequence[Frozen], quotes: Quotes) -> float | None:
    """None until the prices are in. Both closes are of today's series, so a split cancels out.

    A small part whose prices have stopped counts at its last, or it would block the grade for good.
    """
    newest = max((series.last_date for series in quotes.series.values()), default=date.min)
    gain, missing = 0.0, 0.0
    for value, legs in positions:
        growth, is_complete = 1.0, True
        for symbol, power, day in legs:
            if not (series := quotes.series.get(symbol)) or not (series.bars.close > 0).any():
                is_complete = False
                continue
            own = (Leg(symbol, power),)
            growth *= quotes.product(own, target) / quotes.product(own, date.fromordinal(day))
            is_complete &= (
                series.last_date >= target
                or series.calendar.days_after(series.last_date, 1)[0].item() > target
            )
        gain += value * (growth - 1)
        missing += abs(value) * (not is_complete)
    may_be_missing = (1 - LEAST_PRICED) * sum(abs(value) for value, _ in positions)
    has_waited = newest > target + timedelta(STALE_DAYS)
    return gain if missing <= may_be_missing * has_waited else None
