"""Runs and measures one job of either side, in a fresh process: JOB FOLDER [OPTIONS_AS_JSON]

The folder holds `prices.parquet` and, for a walk, `origins.parquet`. The job's table goes to
`result.parquet`, and its costs to the last line of the output.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

START, HORIZON = pd.Timestamp("2018-01-01"), 10
DAYS = np.arange(1, HORIZON + 1)
BANDS = ["lo95", "lo90", "lo80", "lo50", "median", "hi50", "hi80", "hi90", "hi95"]
LEVELS = np.array([0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975])


def run(*jobs):
    """Call it after the imports. Reading and writing the files is in neither time."""
    imports = time.process_time()
    name, folder, *options = sys.argv[1:]
    job = {job.__name__: job for job in jobs}[name]
    given = json.loads(options[0]) if options else {}
    for file in (Path(folder, "prices.parquet"), Path(folder, "origins.parquet")):
        if file.exists():
            given[file.stem] = pd.read_parquet(file, use_threads=False)
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak, which reading may have set
    began = time.process_time()
    result = job(**given)
    seconds = time.process_time() - began
    # getrusage would also count the parent's memory from before the exec.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    result.to_parquet(Path(folder, "result.parquet"))
    print(json.dumps({"seconds": seconds, "with_imports": imports + seconds, "mib": peak / 1024}))


def closes_of(prices):
    return {ticker: bars.set_index("date").close for ticker, bars in prices.groupby("ticker")}


def closes_by_day(prices):
    return prices.pivot(index="date", columns="ticker", values="close")


def log_returns(close):
    return np.log(close).diff().iloc[1:]


def ranges(ticker, closes, quantiles, horizons=(HORIZON,)):
    """Rows as tickcone's, from the origins' closes and log returns by (origin, horizon, level)."""
    quantiles = np.reshape(quantiles, (len(closes), len(horizons), len(LEVELS)))
    prices = closes.to_numpy()[:, None, None] * np.exp(quantiles)
    return pd.DataFrame(
        {
            "ticker": ticker,
            "origin": closes.index.repeat(len(horizons)),
            "horizon": np.tile(horizons, len(closes)),
            **dict(zip(BANDS, prices.reshape(-1, len(LEVELS)).T, strict=True)),
        }
    )
