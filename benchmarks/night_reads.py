"""The largest reads of a server whose night has just run, and clients that hang up."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import psutil

from benchmarks.bench import Row, ms, peak_memory, timed
from tests.service import ok
from tickcone import limits

# These two would take a quarter of an hour at 5,000 tickers, so they last as long as the others.
ENDLESS = ["/prices", "/forecast?days=250"]
FINITE = [
    "/forecast",
    "/briefing",
    "/overview?sort=-three_months",
    "/tickers",
    "/track-record/rows?limit=200000",
    "/models/{model}",
    "/pca?start=1990-01-01&tickers={first}",
    "/pca?start=1990-01-01&components=5&tickers={last}",
]


def measure_reads(client, what):
    symbols = [one["ticker"] for one in ok(client.get("/tickers"))["tickers"]]
    names = {
        "model": max(one["id"] for one in ok(client.get("/models"))["models"]),
        "first": ",".join(symbols[: limits.PCA_VARIABLES]),
        "last": ",".join(symbols[-limits.PCA_VARIABLES :]),
    }
    paths = [path.format(**names) for path in FINITE]
    seconds, peak = _all_at_once(client, paths)
    yield Row(
        f"The server's memory under ten large reads at once, {what}",
        f"{peak:.0f} MiB",
        f"the reads: {seconds:.0f} s",
        "",
        "600 MiB",
        peak < 600,
    )
    _seconds_until_idle(client)
    # Other options than before, so that none is cached.
    cold = ["/forecast?days=7", "/briefing?minor=true", "/overview?sort=range", *ENDLESS]
    _abandon(client, cold + [f"{path}&frequency=daily" for path in paths[-2:]], after=3)
    seconds = _seconds_until_idle(client)
    yield Row(f"Idle after they hang up, {what}", f"{seconds:.1f} s", "", "", "5 s", seconds < 5)

    # A backtest of them all outlasts the calls. Each has its own `wait`, so that none is shared.
    job = ok(client.post("/backtests", json={"start": "2000-01-01"}))["id"]
    _abandon(client, [f"/jobs/{job}?wait={600 - n / 1000}" for n in range(1000)], after=3)
    slowest = max(timed(lambda: ok(client.get("/health"))) for _ in range(20))
    assert ok(client.delete(f"/jobs/{job}"))["state"] == "cancelled"
    yield Row(
        f"The slowest /health after 1,000 abandoned waits, {what}",
        ms(slowest),
        "",
        "",
        "under 1 s",
        slowest < 1,
    )


def _all_at_once(client, paths):
    others_ended = Event()

    def drain(path):
        with client.stream("GET", path) as answer:
            answer.raise_for_status()
            for _ in answer.iter_raw():
                if others_ended.is_set():
                    break

    began = time.perf_counter()
    with peak_memory(client.process) as memory, ThreadPoolExecutor(10) as pool:
        endless = pool.map(drain, ENDLESS)
        try:
            list(pool.map(drain, paths))
        finally:
            others_ended.set()
        list(endless)
    return time.perf_counter() - began, memory.peak


def _abandon(client, paths, *, after):
    with ExitStack() as stack:
        for path in paths:
            caller = stack.enter_context(
                socket.create_connection(("127.0.0.1", client.base_url.port))
            )
            caller.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        time.sleep(after)


def _seconds_until_idle(client):
    """Until half a second begins in which it uses under a tenth of a core."""
    server, began = psutil.Process(client.process.pid), time.perf_counter()
    while server.cpu_percent(0.5) >= 10:
        pass
    return time.perf_counter() - began - 0.5
