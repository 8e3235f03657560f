"""400 tickers with five years of track record, beside the same with one month."""

import time
from datetime import date
from statistics import median

import numpy as np
import orjson

from app.db.record_blocks import HORIZONS
from app.services.forecasting.record_sums import update_sums
from benchmarks.bench import (
    DATABASES,
    Row,
    clustered_walk,
    long_file,
    ms,
    peak_memory,
    scratch_database,
    settle,
    timed,
)
from tests.faults.workload import with_context
from tests.processes import environment, serving
from tests.service import ok

TICKERS, MONTH, FIVE_YEARS, STARTS = 400, 21, 1260, 3
CALLS = ["/track-record", "/track-record/rows", "/briefing", "/briefing?since=2024-06-21"]
SHAPE = np.array([-1.96, -1.64, -1.28, -0.67, 0, 0.67, 1.28, 1.64, 1.96])


def record_of(symbol, bars, origins):
    """Rows of `published` and `grades`, as so many nights would have left them."""
    days = np.append(bars.date, np.busday_offset(bars.date[-1], np.arange(1, 21))).astype(str)
    published, grades = [], []
    for horizon in HORIZONS:
        own, rule = (
            orjson.dumps((SHAPE * size * horizon**0.5).tolist()).decode()
            for size in (0.0171, 0.0183)
        )
        for at in origins:
            key, target = (symbol, str(days[at]), horizon), str(days[at + horizon])
            stamp, close = f"{days[at]} 23:00:00.000000", float(bars.close[at])
            published.append((*key, target, stamp, 1, "lstm", "ewma", close, own, rule))
            if at + horizon < len(bars):
                grades.append((*key, target, float(np.log(bars.close[at + horizon] / close))))
    return {"published": published, "grades": grades}


def add_record(url, panel, origins):
    async def add(ctx):
        for symbol, bars in panel.items():
            async with ctx.db.write() as tx:
                for table, rows in record_of(symbol, bars, origins).items():
                    marks = ", ".join(["?" if ctx.db.is_sqlite else "%s"] * len(rows[0]))
                    await tx.exec_driver_sql(f"INSERT INTO {table} VALUES ({marks})", rows)
                await update_sums(tx, symbol, date.min)

    with_context(url, add)


def cold_costs(url, log, published):
    """By call: the median seconds, and the most MiB added, over servers that have just started."""
    costs = {path: [] for path in CALLS}
    for _ in range(STARTS):
        with serving("--no-worker", env=environment(url), log=log) as client:
            time.sleep(2)  # Its start-up would add the same time to both, and flatter their ratio.
            ok(client.get("/tickers"))
            for path in CALLS:
                with peak_memory(client.process) as memory:
                    seconds = timed(lambda path=path: client.get(path).raise_for_status())
                costs[path].append((seconds, memory.added))
            assert ok(client.get("/track-record"))["published"] == published
    return {
        path: (median(one[0] for one in runs), max(one[1] for one in runs))
        for path, runs in costs.items()
    }


def measure(_bench):
    count = FIVE_YEARS + 300
    panel = {f"T{seed}": clustered_walk(count, seed) for seed in range(TICKERS)}
    for kind in DATABASES:
        with scratch_database(kind) as (folder, url):
            with serving(env=environment(url), log=folder / "log") as client:
                ok(client.post("/prices", content=long_file(panel), params={"screen": False}))
                settle(client)
            add_record(url, panel, range(count - MONTH, count))
            young = cold_costs(url, folder / "log", 4 * TICKERS * MONTH)
            add_record(url, panel, range(count - FIVE_YEARS, count - MONTH))
            old = cold_costs(url, folder / "log", 4 * TICKERS * FIVE_YEARS)
        for path in CALLS:
            (seconds, memory), (then, memory_then) = old[path], young[path]
            yield Row(
                f"{path} at five years beside one month, {kind}",
                f"{ms(seconds)}, +{memory:.0f} MiB",
                f"{ms(then)}, +{memory_then:.0f} MiB",
                f"{seconds / then:.2f}×",
                "1 s, 100 MiB, 2×",
                seconds < 1 and memory < 100 and seconds <= 2 * then,
            )
