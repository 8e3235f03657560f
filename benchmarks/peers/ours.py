"""tickcone's side of each job, through its public library."""

import pandas as pd
from job import HORIZON, START, run

from tickcone import Portfolio, backtest, fit, load


def latest(prices):
    return fit(prices).forecast(prices, days=HORIZON)


def walk(prices, origins, refit):
    """A backtest can't be told to skip origins or its baselines, so it does more than the peer."""
    return backtest(prices, START, HORIZON, refit=refit).rows


def equal_parts(prices):
    last = prices.groupby("ticker").close.last()
    return Portfolio(prices, (10_000 / last).to_dict())


def risk(prices, saved=None):
    found = equal_parts(prices).risk(load(saved) if saved else fit(prices), HORIZON)
    shares = found.holdings[["ticker", "risk_share"]]
    return shares.assign(var95=found.var95 / found.value, es95=found.es95 / found.value)


def walk_portfolios(prices, origins, portfolios):
    walks = []
    for name, tickers in portfolios.items():
        portfolio = equal_parts(prices[prices.ticker.isin(tickers)])
        walks.append(portfolio.backtest(START, HORIZON, refit="never").rows.assign(ticker=name))
    return pd.concat(walks)


run(latest, walk, risk, walk_portfolios)
