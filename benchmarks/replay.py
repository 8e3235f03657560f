"""The briefing through 2023 and 2024: python -m benchmarks.replay PRICES REPORTS [--skip 0.5]

PRICES is a folder of adjusted SYMBOL.csv. The two splits of those years are put back in, and so are
made-up dividends: 0.8% each quarter, and one of 12%.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from app.logs import configure_logs
from app.settings import Settings
from tests.replay import MOVES, as_traded, beyond_four_deviations, days_told, replay
from tests.service import Service

TWELVE = "AAPL,AMZN,BA,BTC-USD,INTC,JPM,KO,MSFT,NFLX,NVDA,TSLA,WMT"
SPLITS = {"NVDA": {pd.Timestamp("2024-06-10"): 10}, "WMT": {pd.Timestamp("2024-02-26"): 3}}
PAYERS = ("KO", "JPM", "WMT", "XOM", "PFE", "IBM", "JNJ")
START = pd.Timestamp("2022-12-31")


def yields_of(symbol, days):
    special = {pd.Timestamp("2023-08-16"): 0.12} if symbol == "KO" else {}
    return dict.fromkeys(days[30::63], 0.008) | special if symbol in PAYERS else {}


def report(told, adjusted, reports):
    def missed(name, kinds, days_of):
        wanted = [(one, day) for one in adjusted for day in days_of(one) if day >= "2023"]
        lost = [(one, day) for one, day in wanted if day not in days_told(told, one, *kinds)]
        print(f"{name}: {len(lost)} of {len(wanted)} missed", *lost)

    missed("Splits", ["split"], lambda one: [f"{day:%Y-%m-%d}" for day in SPLITS.get(one, ())])
    missed(
        "Reports",
        ["report"],
        lambda one: reports.date[
            (reports.ticker == one) & (reports.date <= f"{adjusted[one].index[-1]:%Y-%m-%d}")
        ],
    )
    for window in (20, 60, 250, None):
        closes = {one: frame.Close[None if window else START :] for one, frame in adjusted.items()}
        large = {one: beyond_four_deviations(close, window) for one, close in closes.items()}
        missed(f"Four deviations of {window or 'all'} days", MOVES, large.get)
    moves = {one: days_told(told, one, *MOVES) for one in adjusted}
    print("Told twice:", sum(len(days) - len(set(days)) for days in moves.values()))
    print("Dividends:", [(one, day) for one in moves for day in days_told(told, one, "dividend")])
    # Each ticker is judged by itself, so one replay serves every set of twelve.
    trading_days = max(
        len(f[START:]) for one, f in adjusted.items() if "-USD" not in one and "=" not in one
    )
    rng = np.random.default_rng(0)
    sets = [rng.choice(list(moves), 12, replace=False) for _ in range(1000)]
    shares = [len({day for one in twelve for day in moves[one]}) / trading_days for twelve in sets]
    print(
        "Trading days with a move: least {:.1%}, median {:.1%}, most {:.1%}".format(
            *np.percentile(shares, [0, 50, 100])
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prices", type=Path)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--tickers", default=TWELVE, help="twelve or more, or `all`")
    parser.add_argument("--skip", type=float, default=0, help="the share of nights to skip")
    parser.add_argument("--cursor", action="store_true", help="in place of `since`")
    options = parser.parse_args()
    adjusted = {
        file.stem: pd.read_csv(file, index_col="Date", parse_dates=True)["2020-12":"2024"]
        for file in sorted(options.prices.glob("*.csv"))
        if options.tickers == "all" or file.stem in options.tickers.split(",")
    }
    traded = {
        symbol: as_traded(frame, SPLITS.get(symbol, {}), yields_of(symbol, frame.index))
        for symbol, frame in adjusted.items()
    }
    days = pd.date_range("2023-01-01", max(frame.index[-1] for frame in adjusted.values()))
    nights = [*days[:-1][np.random.default_rng(0).random(len(days) - 1) >= options.skip], days[-1]]
    reports = pd.read_csv(options.reports)
    configure_logs(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite+aiosqlite:///{folder}/replay.db"
        api = Service(Settings(_env_file=None, database_url=url, offline=True), worker=False)
        try:
            told = replay(api, traded, reports, START, nights, by_cursor=options.cursor)
        finally:
            api.stop()
    print(f"{len(adjusted)} tickers, {len(nights)} nights")
    report(told, adjusted, reports)


if __name__ == "__main__":
    main()
