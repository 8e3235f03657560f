"""Gives tickcone and a peer the same job, each in a fresh process, and sets the results in rows."""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import grading
from benchmarks.bench import PEERS, Row, last_json
from benchmarks.peers.job import BANDS, HORIZON

COSTS = {
    "seconds": ("CPU time", "{:,.2f} s"),
    "with_imports": ("CPU time with imports", "{:,.2f} s"),
    "mib": ("peak memory", "{:,.0f} MiB"),
}


class Done(NamedTuple):
    costs: dict[str, float]
    result: pd.DataFrame


class Side:
    """A script of `peers/`, the Python that runs it, and options for its jobs."""

    def __init__(self, python, script, **options):
        self.python, self.script, self.options = python, script, options

    def given(self, **options):
        return Side(self.python, self.script, **self.options, **options)

    def run(self, job, prices=None, origins=None, **options):
        with tempfile.TemporaryDirectory() as folder:
            if prices is not None:
                prices.to_parquet(Path(folder, "prices.parquet"))
            if origins is not None:
                origins[["ticker", "origin"]].to_parquet(Path(folder, "origins.parquet"))
            arguments = job, folder, json.dumps(self.options | options)
            costs = last_json([self.python, PEERS / self.script, *arguments])
            return Done(costs, pd.read_parquet(Path(folder, "result.parquet")))


OURS = Side(sys.executable, "ours.py")


def best_of(rounds, sides, job, prices):
    """Each side's least costs. They take turns, so that a busy spell meets them alike."""
    turns = [[side.run(job, prices) for side in sides] for _ in range(rounds)]
    return [
        Done({cost: min(one.costs[cost] for one in runs) for cost in COSTS}, runs[0].result)
        for runs in zip(*turns, strict=True)
    ]


def compared(what, shown, ours, theirs):
    ratio = ours / theirs
    decimals = 0 if ratio >= 10 else 2 if ratio >= 0.1 else 3
    return Row(what, shown.format(ours), shown.format(theirs), f"{ratio:.{decimals}f}× the peer's")


def cost_rows(title, ours, theirs):
    for cost, (name, shown) in COSTS.items():
        yield compared(f"{title}: {name}", shown, ours.costs[cost], theirs.costs[cost])


def loss_rows(title, outcomes, ours, theirs, unit="tickers"):
    both = [grading.graded(outcomes, side.result) for side in (ours, theirs)]
    band = grading.fixed_band(outcomes)
    mine, other = map(grading.typical_loss, both)
    low, high = grading.ratio_interval(*both)
    yield Row(
        f"{title}: pinball loss at {len(outcomes):,} origins",
        f"{mine:.5f}",
        f"{other:.5f}",
        f"{mine / other:.3f}× the peer's ({low:.3f} to {high:.3f})",
    )

    def beside_the_band(grades):
        worse = grading.ticker_losses(grades) > grading.ticker_losses(band)
        ratio = grading.typical_loss(grades) / grading.typical_loss(band)
        return f"{ratio:.3f}, above 1 for {worse.sum()} of {len(worse)} {unit}"

    yield Row(f"{title}: loss over a fixed band's", *map(beside_the_band, both), "")
    shares = (f"{one.held80.mean():.1%}; {one.breach95.mean():.1%}" for one in both)
    yield Row(f"{title}: 80% band held; 95% value at risk passed", *shares, "")


def latest_rows(name, peer, prices, rounds):
    """From a DataFrame of prices to each ticker's ranges for the next ten days."""
    both, tickers = best_of(rounds, [OURS, peer], "latest", prices), prices.ticker.nunique()
    for side in both:
        assert np.isfinite(side.result[BANDS]).all(axis=1).sum() == tickers * HORIZON
    yield from cost_rows(f"{name}, fit and forecast {tickers} tickers", *both)


def walk_rows(name, peer, prices, refit, every):
    """The peer forecasts only from the graded origins, and tickcone from every day."""
    outcomes = grading.ticker_outcomes(prices, refit, every)
    both = OURS.run("walk", prices, outcomes, refit=refit), peer.run("walk", prices, outcomes)
    title = f"{name}, walk from 2018, {'refitted yearly' if refit == 'yearly' else 'fitted once'}"
    yield from cost_rows(f"{title} (ours: every day, with its baselines)", *both)
    yield from loss_rows(title, outcomes, *both)
