"""The API's memory with 5,000 tickers, and other work during the largest import."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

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
from tests.generated import as_csv
from tests.processes import environment, launch, serving, stopped_at_the_end
from tests.service import ok

TICKERS, BARS = 5000, 400
MANY = ",".join(f"T{seed}" for seed in range(2000))
READS = [
    "/forecast?days=250",
    "/forecast?days=365&format=csv",
    "/forecast?days=10",
    "/briefing",
    "/tickers",
    "/prices",
    "/models/{model}",
    "/track-record/rows?limit=200000",
    f"/pca?tickers={MANY}",
    "/jobs?limit=10000",
]


def drain(client, path):
    with client.stream("GET", path) as answer:
        answer.raise_for_status()
        return sum(map(len, answer.iter_raw()))


def during_an_import(client, other, file):
    """The seconds of another ticker's writes, and of a cached answer, while the import runs."""
    bars, cached = clustered_walk(9000, 1), "/tickers/STILL/prices"
    ok(client.post("/tickers/STILL/prices", content=as_csv(bars)))
    cold, writes, reads = timed(client.get, cached), [], []
    with ThreadPoolExecutor(1) as pool:
        began = time.perf_counter()
        answer = pool.submit(client.post, "/prices", content=file)
        while not answer.done():
            day, server = as_csv(bars[len(writes) :][:1]), (client, other)[len(writes) % 2]
            writes.append(timed(lambda s=server, d=day: ok(s.post("/tickers/X/prices", content=d))))
            reads.append(timed(client.get, cached))
            time.sleep(0.2)
        assert len(ok(answer.result())["tickers"]) == TICKERS
    return time.perf_counter() - began, max(writes), median(reads), cold


def measure(_bench):
    file = long_file({f"T{seed}": clustered_walk(BARS, seed) for seed in range(TICKERS)})
    for kind in DATABASES:
        with scratch_database(kind) as (folder, url):
            env, log = environment(url), folder / "log"
            with (
                serving("--no-worker", env=env, log=log) as client,
                serving("--no-worker", env=env, log=log) as other,
            ):
                whole, slowest, cached, cold = during_an_import(client, other, file)
                yield Row(
                    f"The slowest write during an import of 2 million rows, {kind}",
                    f"{slowest:.2f} s",
                    f"the import: {whole:.0f} s",
                    "",
                    "under 2 s",
                    slowest < 2,
                )
                yield Row(
                    f"A cached answer meanwhile, beside a cold one at rest, {kind}",
                    ms(cached),
                    ms(cold),
                    f"{cached / cold:.2f}×",
                    "faster",
                    cached < cold,
                )
                with stopped_at_the_end(launch("worker", env=env, log=log)):
                    model = ok(client.post("/models?wait=600"))["result"]["id"]
                    settle(client)
            with (
                serving("--no-worker", env=env, log=log) as client,
                peak_memory(client.process) as memory,
                ThreadPoolExecutor(len(READS)) as pool,
            ):
                size = sum(
                    pool.map(lambda path, m=model: drain(client, path.format(model=m)), READS)
                )
            yield Row(
                f"The API's memory under ten of its largest reads at once, {kind}",
                f"{memory.peak:.0f} MiB",
                f"the answers: {size / 2**20:,.0f} MiB",
                "",
                "600 MiB",
                memory.peak < 600,
            )
