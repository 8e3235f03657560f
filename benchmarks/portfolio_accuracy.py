"""Backtests random portfolios from a folder of price files, as a Markdown table."""

import argparse
from datetime import date

import numpy as np
import pandas as pd

import tickcone
from tickcone.evaluation.folds import fit_fold, folds_for
from tickcone.frames.prices import series_of
from tickcone.frames.reports import reports_of, with_reports
from tickcone.models.history import choose_pool, usable_histories
from tickcone.models.interface import FitOptions
from tickcone.models.market import market_of
from tickcone.models.table import DEFAULT
from tickcone.portfolio.backtest import backtest_portfolio, breaches_of
from tickcone.portfolio.baselines import TITLES
from tickcone.portfolio.valuation import Portfolio, Quotes, value_of

START, HORIZON, HOLDINGS = date(2018, 1, 1), 10, 8


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prices", help="a folder of price files")
    parser.add_argument("--reports", help="a file of report dates")
    parser.add_argument("--portfolios", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tickers = series_of(tickcone.read_prices(options.prices))
    tickers = with_reports(tickers, reports_of(options.reports))
    pool = list(usable_histories(choose_pool(tickers, START)).values())
    periods, market = folds_for(tickers, START, "yearly"), market_of(pool)
    fits = [fit_fold(DEFAULT, pool, fold, FitOptions()) for fold in periods]
    # Every price counts as dollars, so that no exchange rate is needed.
    quotes, rng = (
        Quotes({one.symbol: one for one in tickers}, {}),
        np.random.default_rng(options.seed),
    )
    listed, rows = [one for one in tickers if one.first_date < START], []
    for _ in range(options.portfolios):
        picks, weights = rng.choice(len(listed), HOLDINGS, False), rng.dirichlet([3] * HOLDINGS)
        held = {
            listed[at].symbol: w / listed[at].bars.close[-1]
            for at, w in zip(picks, weights, strict=True)
        }
        valuation = value_of(Portfolio("USD", held), quotes)
        trial, _ = backtest_portfolio(valuation, DEFAULT.name, fits, market, [HORIZON])
        rows += map(vars, breaches_of(trial))
    print("| Forecast | Our loss ÷ its | Our wins | 95% value at risk passed |\n|---|---|---|---|")
    for name, scores in pd.DataFrame(rows).groupby("forecaster", sort=False):
        ratios = scores.model_loss_ratio.dropna().astype(float)
        versus = f"{np.exp(np.log(ratios).mean()):.3f} | {(ratios < 1).sum()} of {len(ratios)}"
        versus = versus if len(ratios) else " | "
        print(f"| {TITLES.get(name, 'Ours')} | {versus} | {scores.rate.mean():.1%} |")


if __name__ == "__main__":
    main()
