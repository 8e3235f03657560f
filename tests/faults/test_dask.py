"""A real two-worker Dask cluster on loopback."""

import os
from contextlib import ExitStack

import psutil
import pytest

from tests.generated import random_walk
from tests.mysql_server import free_port
from tests.processes import BIN, launch
from tests.service import until

BACKTEST = {"start": "2021-01-01", "horizons": [1, 10]}


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    port = free_port()
    address, common = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            process = launch(
                *arguments, *common, env=os.environ, log=tmp_path / "log", program=BIN / "dask"
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", port)
        workers = [start("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        client = Client(address, timeout=90, set_as_default=False)
        stack.callback(client.close, timeout=20)
        client.wait_for_workers(2, timeout=90)
        yield address, client, scheduler, workers


def test_a_backtest_equals_the_local_one_whatever_dies(start, cluster, sqlite_url):
    address, client, scheduler, workers = cluster
    local = start()
    for seed in range(2):
        local.upload(f"T{seed}", random_walk(1500, seed))

    def outcome(api, job):
        backtest = api.read(job, wait=110)["result"]["id"]
        return api.read(f"/backtests/{backtest}")["scores"], api.read(f"/backtests/{backtest}/rows")

    expected = outcome(local, local.post("/backtests", json=BACKTEST).headers["location"])
    local.settle()
    local.stop()

    api = start(dask_address=address)
    before = set(psutil.Process().children(recursive=True))
    for victim in (None, workers[0], scheduler):
        job = api.post("/backtests", json=BACKTEST).headers["location"]
        if victim:
            until(lambda: all(client.processing().values()))  # Every worker is in mid-task.
            victim.kill()
        assert outcome(api, job) == expected
        computed_here = bool(set(psutil.Process().children(recursive=True)) - before)
        assert computed_here == (victim is scheduler)
