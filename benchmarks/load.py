"""Repeated requests under wrk, idle and while a model trains."""

import re
import subprocess
from threading import Event, Thread

from benchmarks.bench import DATABASES, PEERS, Row, clustered_walk, ms, scratch_database, settle
from tests.generated import as_csv
from tests.mysql_server import free_port
from tests.processes import answers, environment, launch, local_client, serving, stopped_at_the_end
from tests.service import ok, until

PATHS = {"trend": "/tickers/T0/trend", "forecast": "/forecast?days=10"}


def wrk(client, path):
    """Requests a second, and the 99th percentile in seconds."""
    url = f"{client.base_url}{path}"
    command = ["wrk", "-t1", "-c32", "-d10s", "--timeout", "20s", "--latency", url]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    value, unit = re.search(r"99%\s+([\d.]+)(\w+)", report).groups()
    rate = float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])
    return rate, float(value) * {"us": 1e-6, "ms": 1e-3, "s": 1}[unit]


def while_training(client, path):
    done = Event()

    def train():
        while not done.is_set():
            assert ok(client.post("/models?wait=600"))["state"] == "succeeded"

    trainer = Thread(target=train)
    trainer.start()
    try:
        return wrk(client, path)
    finally:
        done.set()
        trainer.join()


def peer_rates(bench, folder):
    port, log = free_port(), folder / "peer.log"
    arguments = PEERS / "handlers.py", port, folder
    server = launch(*arguments, env=None, log=log, program=bench.peer_python)
    with stopped_at_the_end(server), local_client(port) as client:
        until(lambda: answers(client, "/bare/trend"))
        return {name: wrk(client, f"/bare/{name}")[0] for name in PATHS}


def measure(bench):
    for kind in DATABASES:
        with scratch_database(kind) as (folder, url):
            with serving(env=environment(url), log=folder / "log") as client:
                for seed in range(5):
                    ok(
                        client.post(
                            f"/tickers/T{seed}/prices", content=as_csv(clustered_walk(9000, seed))
                        )
                    )
                settle(client)
                for name, path in PATHS.items():
                    (folder / f"{name}.json").write_bytes(client.get(path).content)
                idle = {name: wrk(client, path) for name, path in PATHS.items()}
                busy = {name: while_training(client, path) for name, path in PATHS.items()}
            peer = peer_rates(bench, folder)
        for name, (rate, p99) in idle.items():
            ratio = rate / peer[name]
            yield Row(
                f"Repeated {name}, {kind}, beside bare FastAPI with the same bytes",
                f"{rate:,.0f}/s",
                f"{peer[name]:,.0f}/s",
                f"{ratio:.2f}×",
                "0.2×",
                ratio >= 0.2,
            )
            ratio = busy[name][1] / p99
            yield Row(
                f"p99 of {name} while training, {kind}, beside idle",
                ms(busy[name][1]),
                ms(p99),
                f"{ratio:.1f}×",
                "within 3×",
                ratio <= 3,
            )
