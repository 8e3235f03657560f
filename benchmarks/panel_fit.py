"""One fit on the panel's bars before 2018, scored on every tenth origin after, ten days ahead."""

import json
import pickle
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CUT, HORIZON, WINDOW = np.datetime64("2018-01-01"), 10, 100


def origins_of(bars):
    return np.arange(max(np.searchsorted(bars.date, CUT), WINDOW), len(bars) - HORIZON, 10)


def fit_ours(folder):
    """In a process of its own, so that its peak memory is its own, as the peer's is."""
    from tickcone.models.interface import FitOptions
    from tickcone.models.lstm.model import PooledLstm
    from tickcone.models.market import market_of

    pool = pickle.loads((folder / "pool.pickle").read_bytes())
    began = time.process_time()
    model = PooledLstm.fit(pool, CUT, FitOptions())
    seconds = time.process_time() - began
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    market = market_of(pool)
    quantiles = [model.predict(one, market, origins_of(one.bars), [HORIZON])[:, 0] for one in pool]
    np.save(folder / "ours.npy", np.concatenate(quantiles))
    print(json.dumps({"seconds": seconds, "mib": peak / 1024}))


def measure(bench):
    from benchmarks.bench import Row, last_json
    from tickcone.evaluation.scoring import pinball
    from tickcone.models.history import history_of
    from tickcone.prices.exchanges import calendar_from_dates
    from tickcone.prices.series import PriceSeries

    panel = bench.panel()
    pool = [
        history_of(PriceSeries(symbol, calendar_from_dates(symbol, bars.date), bars, []))
        for symbol, bars in panel.items()
    ]
    at = [(bars.close, origin) for bars in panel.values() for origin in origins_of(bars)]
    outcome = np.log([close[origin + HORIZON] / close[origin] for close, origin in at])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "pool.pickle").write_bytes(pickle.dumps(pool))
        early = [bars.close[bars.date < CUT] for bars in panel.values()]
        np.savez(folder / "training.npz", *(close for close in early if len(close) > WINDOW))
        np.save(
            folder / "windows.npy",
            [close[origin + 1 - WINDOW : origin + 1] for close, origin in at],
        )
        ours = last_json([sys.executable, "-m", "benchmarks.panel_fit", folder])
        peer = bench.peer("neuralforecast_fit.py", folder)
        for side, figures in (("ours", ours), ("peer", peer)):
            figures["loss"] = pinball(outcome, np.load(folder / f"{side}.npy")).mean()
    for what, figure, shown, target in (
        ("CPU time", "seconds", "{:.1f} s", 20),
        ("peak memory", "mib", "{:.0f} MiB", 3),
        ("loss", "loss", "{:.5f}", 1),
    ):
        ratio = peer[figure] / ours[figure]
        both = shown.format(ours[figure]), shown.format(peer[figure])
        yield Row(
            f"Panel fit, {what}, beside NeuralForecast",
            *both,
            f"{ratio:.2f}× less",
            f"{target}× less",
            ratio > target,
        )


if __name__ == "__main__":
    fit_ours(Path(sys.argv[1]))
