"""Backtests the LSTM beside HAR and beside itself with less of its network, as a Markdown table."""

import argparse
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np

import tickcone
from tickcone.models.lstm import model as lstm
from tickcone.models.neural.network import Network

START, HORIZONS = "2018-01-01", [1, 10, 60, 250]
SIMPLE = ["fixed_band", "ewma", "garch"]


def head_alone(*arguments, initial=Network.initial):
    """With no weights the LSTM layer stays at zero and gets no gradient; the head still learns."""
    network = initial(*arguments)
    return network._replace(gates=np.zeros_like(network.gates))


VARIANTS = {
    "LSTM": ("lstm", nullcontext()),
    "The same inputs, linear": ("lstm", patch.object(Network, "initial", head_alone)),
    "No network": ("lstm", patch.object(lstm, "TRUST", 0 * lstm.TRUST)),
    "HAR": ("har", nullcontext()),
}


def over_the_best(scores, model):
    """By horizon: each ticker's loss over its best simple baseline's, averaged geometrically."""
    own = scores[scores.ticker.notna() & (scores.forecaster == model)]
    ratios = own[[f"vs_{name}" for name in SIMPLE]].max(axis=1)
    return np.exp(np.log(ratios).groupby(own.horizon).mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prices", help="a folder of price files")
    parser.add_argument("--reports", help="a file of report dates")
    options = parser.parse_args()
    prices = tickcone.read_prices(options.prices)
    print("| Model | ÷ |", " | ".join(map(str, HORIZONS)), "|\n|" + "---|" * (len(HORIZONS) + 2))
    for title, (model, changed) in VARIANTS.items():
        with changed:
            result = tickcone.backtest(
                prices, START, HORIZONS, model=model, reports=options.reports
            )
        pooled = result.scores.query("ticker.isna() and forecaster == @model")
        ratios = {"GARCH": pooled.vs_garch, "the best": over_the_best(result.scores, model)}
        for rival, values in ratios.items():
            print(f"| {title} | {rival} |", " | ".join(f"{v:.3f}" for v in values), "|", flush=True)


if __name__ == "__main__":
    main()
