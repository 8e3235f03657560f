"""Importing 9,000 bars and asking for their first trend, over HTTP, beside pandas in-process."""

from statistics import median

from benchmarks.bench import (
    DATABASES,
    Row,
    blocking_url,
    clustered_walk,
    ms,
    scratch_database,
    timed,
)
from tests.generated import as_csv
from tests.processes import environment, serving


def measure(bench):
    for kind in DATABASES:
        with scratch_database(kind) as (folder, url):
            files = [folder / f"T{seed}.csv" for seed in range(16)]
            for seed, file in enumerate(files):
                file.write_bytes(as_csv(clustered_walk(9000, seed)))
            imports, trends = [], []
            with serving("--no-worker", env=environment(url), log=folder / "log") as client:
                client.event_hooks["response"] = [lambda response: response.raise_for_status()]
                for file in files:
                    path = f"/tickers/{file.stem}"
                    imports.append(timed(client.post, f"{path}/prices", content=file.read_bytes()))
                    trends.append(timed(client.get, f"{path}/trend"))
            peer = bench.peer("pandas_io.py", blocking_url(url), *files)
        ours, most = median(imports[1:]), 4 if kind == "sqlite" else 2
        ratio = ours / peer["import"]
        yield Row(
            f"Import, {kind}",
            ms(ours),
            ms(peer["import"]),
            f"{ratio:.1f}× the time",
            f"within {most}×",
            ratio <= most,
        )
        ours = median(trends[1:])
        ratio = peer["trend"] / ours
        yield Row(
            f"First trend, {kind}",
            ms(ours),
            ms(peer["trend"]),
            f"{ratio:.1f}× as fast",
            "2×",
            ratio >= 2,
        )
