"""Times every call and command, cold and warm: python -m benchmarks.survey [TICKERS BARS]"""

import sys
import time

from benchmarks.bench import DATABASES, clustered_walk, scratch_database, settle, timed
from benchmarks.night import after_a_night
from tests.generated import as_csv
from tests.processes import environment, serving, tickcone
from tests.service import ok

OF_A_TICKER = (
    "/ /trend /prices /prices?format=csv /actions /regression /regression?method=gradient /pca "
    "/factors /forecast /forecast?days=250 /forecast?model=ewma /forecast?model=classic"
)
OF_ALL = (
    "/overview?limit=30&sort=-volatility "
    "/tickers /forecast /forecast?days=7 /forecast?format=csv /briefing /pca /track-record "
    "/track-record/rows /models /models/2 /models/2/validation?ticker=T0 /backtests /backtests/1 "
    "/backtests/1/rows?format=csv /jobs /health /metrics /openapi.json /"
)
COMMANDS = [
    "--help",
    "list",
    "trend T0",
    "pca T0",
    "forecast T0",
    "forecast",
    "briefing",
    "refresh T0",
]


def report(what, *seconds):
    print(f"{what:<50}", *(f"{value * 1000:>10,.0f}" for value in seconds), flush=True)


def survey(kind, tickers, bars):
    print(f"\n{kind}, {tickers} tickers of {bars} bars; ms cold and warm")
    with after_a_night(kind, tickers, bars) as (client, env, seconds, _):
        report("a night", seconds)
        for path, body in (("/models", {}), ("/backtests", {"start": "2024-01-01"})):
            report(f"POST {path}", timed(client.post, f"{path}?wait=600", json=body))
        for path in [
            f"/tickers/T0{end.rstrip('/')}" for end in OF_A_TICKER.split()
        ] + OF_ALL.split():
            cold, warm = timed(client.get, path), timed(client.get, path)
            report(f"{path} ({client.get(path).status_code})", cold, warm)
        settle(client)
        for line in COMMANDS:
            report(f"tickcone {line}", timed(tickcone, *line.split(), env=env))


def start_and_largest_upload(kind):
    walks = [as_csv(clustered_walk(8000, seed), Ticker=f"T{seed}") for seed in range(250)]
    rows = (row.split(b",") for walk in walks for row in walk.splitlines()[1:])
    body = b"Date,Close,Ticker\n" + b"".join(
        b"%b,%b,%b\n" % (row[0], row[4], row[6]) for row in rows
    )
    with scratch_database(kind) as (folder, url):
        began = time.perf_counter()
        with serving("--no-worker", env=environment(url), log=folder / "log") as client:
            report("start on an empty database to first answer", time.perf_counter() - began)
            report(
                "upload of 2 million rows", timed(lambda: ok(client.post("/prices", content=body)))
            )


if __name__ == "__main__":
    for kind in DATABASES:
        for size in [map(int, sys.argv[1:])] if sys.argv[1:] else [(1, 600), (500, 9000)]:
            survey(kind, *size)
        start_and_largest_upload(kind)
