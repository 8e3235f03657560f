"""Made-up tickers that move together, and portfolios of them."""

from functools import cache

import numpy as np

from tests.generated import bars_of, trading_days
from tickcone.models.market import NO_MARKET
from tickcone.models.table import FALLBACK
from tickcone.portfolio.risk import exposures_of, risk_of
from tickcone.portfolio.valuation import Portfolio, Quotes, value_of
from tickcone.prices.series import PriceSeries

DAYS = 1000


@cache
def noise(seed, count=DAYS):
    return np.random.default_rng(seed).normal(0, 0.01, count)


def bars(steps, last=100, **when):
    return bars_of(last * np.exp(np.cumsum(steps) - np.sum(steps)), **when)


def ticker(symbol, steps, last=100, calendar="XNYS", end="2024-06-28", **more):
    dates = trading_days(len(steps), end, calendar)
    return PriceSeries(symbol, calendar, bars(steps, last, dates=dates), [], **more)


def share(symbol, seed, beta=1.0, **more):
    return ticker(symbol, beta * noise(0) + noise(seed), **more)


def valued(tickers, quantities, currency="USD", cash=None, **units):
    series = {one.symbol: one for one in tickers}
    units = {symbol: units.get(symbol, "USD") for symbol in series}
    return value_of(Portfolio(currency, quantities, cash or {}), Quotes(series, units))


def risk(*arguments, days=10, forecaster=FALLBACK, **options):
    valuation = valued(*arguments, **options)
    return risk_of(valuation, exposures_of(valuation), forecaster, NO_MARKET, days)
