"""A night with 500 tickers of 9,000 bars beside one with 50: refresh, train, publish and grade."""

import time
from contextlib import contextmanager, suppress

import psutil

from benchmarks.bench import DATABASES, Row, clustered_walk, scratch_database, settle
from tests.faults.workload import queue_night
from tests.processes import environment, serving
from tests.service import ok
from tests.standins.yahoo import Listing, YahooStandIn


def resident(process):
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total


def run_night(client, url, number):
    """Its seconds, and the peak memory of the server and its children in MiB."""
    process, peak, began = psutil.Process(client.process.pid), 0, time.perf_counter()
    path = f"/jobs/{queue_night(url, number)}?wait=0.2"
    while not (job := ok(client.get(path)))["ended_at"]:
        peak = max(peak, resident(process))
    assert job["state"] == "succeeded", job["error"]
    return job["result"], time.perf_counter() - began, peak / 2**20


@contextmanager
def after_a_night(kind, tickers, bars):
    """A server whose second night has just run, with that night's seconds and memory."""
    panel = {f"T{seed}": clustered_walk(bars, 1000 + seed) for seed in range(tickers)}
    with scratch_database(kind) as (folder, url), YahooStandIn() as yahoo:
        env = environment(url, yahoo)
        with serving(env=env, log=folder / "log") as client:
            yahoo.listings = {symbol: Listing(bars[:-1]) for symbol, bars in panel.items()}
            ok(client.post("/tickers", json={"symbols": list(panel)}))
            settle(client)
            run_night(client, url, 1)
            yahoo.listings = {symbol: Listing(bars) for symbol, bars in panel.items()}
            result, seconds, peak = run_night(client, url, 2)
            assert result["published"] == 4 * tickers
            rows = ok(client.get("/track-record/rows"))["rows"]
            assert sum(row["actual"] is not None for row in rows) == tickers
            yield client, env, seconds, peak


def measure(_bench):
    for kind in DATABASES:
        with after_a_night(kind, 50, 9000) as (*_, few, _):
            pass
        with after_a_night(kind, 500, 9000) as (*_, many, peak):
            ratio = many / few
        yield Row(
            f"A night of 500 beside 50, {kind}",
            f"{many:.1f} s",
            f"{few:.1f} s",
            f"{ratio:.1f}×",
            "within 11×",
            ratio <= 11,
        )
        yield Row(f"Its peak memory, {kind}", f"{peak:.0f} MiB", "", "", "under 1 GiB", peak < 1024)
