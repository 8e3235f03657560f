"""skfolio's two ways to the risk of equal parts, over ten days.

`historical` is its Portfolio on ten years of overlapping returns. `weighted` is a normal
distribution with its exponentially weighted covariance and the mean of those years.
"""

import numpy as np
import pandas as pd
from job import HORIZON, LEVELS, closes_by_day, ranges, run
from scipy.stats import norm
from skfolio import Portfolio, RiskMeasure
from skfolio.measures import value_at_risk
from skfolio.moments import EmpiricalMu, EWCovariance
from skfolio.preprocessing import prices_to_returns

HISTORY, HALF_LIFE = 2500, 11
REMEMBERED = 12 * HALF_LIFE  # Older days have no weight to speak of.


class Historical:
    def __init__(self, closes):
        returns = closes.iloc[-HISTORY:].pct_change(HORIZON).dropna()
        self.portfolio = Portfolio(returns, np.full(closes.shape[1], 1 / closes.shape[1]))

    def quantiles(self):
        return [-value_at_risk(self.portfolio.returns, beta=1 - level) for level in LEVELS]

    def risk(self):
        parts = self.portfolio.contribution(RiskMeasure.CVAR)
        return self.portfolio.value_at_risk, self.portfolio.cvar, parts


class Weighted:
    def __init__(self, closes):
        returns = prices_to_returns(closes.iloc[-HISTORY:])
        weights = np.full(closes.shape[1], 1 / closes.shape[1])
        # Only an optimiser needs the nearest positive definite matrix, which is slow to find.
        estimator = EWCovariance(half_life=HALF_LIFE, nearest=False).fit(returns[-REMEMBERED:])
        self.parts = HORIZON * weights * (estimator.covariance_ @ weights)
        self.mean = HORIZON * EmpiricalMu().fit(returns).mu_ @ weights
        self.spread = np.sqrt(self.parts.sum())

    def quantiles(self):
        return norm.ppf(LEVELS, self.mean, self.spread)

    def risk(self):
        shortfall = self.spread * norm.pdf(norm.ppf(0.05)) / 0.05 - self.mean
        return -norm.ppf(0.05, self.mean, self.spread), shortfall, self.parts


METHODS = {"historical": Historical, "weighted": Weighted}


def risk(prices, method):
    closes = closes_by_day(prices)
    var95, es95, parts = METHODS[method](closes).risk()
    shares = pd.DataFrame({"ticker": closes.columns, "risk_share": parts / parts.sum()})
    return shares.assign(var95=var95, es95=es95)


def walk_portfolios(prices, origins, portfolios, method):
    closes, rows = closes_by_day(prices), []
    for name, days in origins.groupby("ticker").origin:
        held = closes[portfolios[name]]
        gains = [METHODS[method](held[:day]).quantiles() for day in days]
        rows.append(ranges(name, pd.Series(1.0, days), np.log1p(gains)))
    return pd.concat(rows)


run(risk, walk_portfolios)
