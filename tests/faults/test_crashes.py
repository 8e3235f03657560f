"""Real processes, really killed."""

import json
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from tests.conftest import require
from tests.faults.run import fault_run, is_alive
from tests.generated import as_csv, random_walk
from tests.mysql_server import MYSQLD, PASSWORD, free_port
from tests.processes import answers, environment, launch, local_client, serving, stopped_at_the_end
from tests.service import ok, problem, until


@pytest.mark.parametrize("database", ["sqlite", "mysql"])
def test_a_short_fault_run_loses_and_doubles_nothing(database):
    require(MYSQLD or database == "sqlite", "MySQL 8.4 is not installed")
    with tempfile.TemporaryDirectory() as folder:
        outcome = fault_run(Path(folder), database=database, kills=4, seed=5, lease=2)
    assert sum(outcome["kills"].values()) == 4


def test_sigterm_hands_the_running_job_back_and_leaves_no_child(sqlite_url, tmp_path):
    env, log = environment(sqlite_url), tmp_path / "log"
    with serving(env=env, log=log) as client:
        ok(client.post("/tickers/ACME/prices", content=as_csv(random_walk(8000))))
        job = client.post("/backtests", json={"start": "1996-01-01"}).headers["location"]
        children = until(psutil.Process(client.process.pid).children)
        client.process.terminate()
        assert client.process.wait(60) == 0
    until(lambda: not any(map(is_alive, children)))
    assert {json.loads(line)["level"] for line in log.read_text().splitlines()} == {"info"}
    with serving("--no-worker", env=env, log=log) as client:
        assert ok(client.get(job)).items() >= {"state": "queued", "attempts": 0}.items()


def test_the_api_says_503_while_mysql_is_away_and_then_recovers(start, mysql):
    api = start(mysql.new_database())
    api.upload("ACME", random_walk(20))
    trend = api.read("/tickers/ACME/trend")

    def assert_away():
        for response in (api.get("/tickers/ACME/trend"), api.delete("/tickers/ACME")):
            assert PASSWORD not in problem(response, 503)

    mysql.process.send_signal(signal.SIGSTOP)
    try:
        assert_away()
    finally:
        mysql.kill()
    try:
        assert_away()
        problem(api.get("/health"), 503)
        assert "tickcone_database_up 0.0" in api.get("/metrics").text
    finally:
        mysql.start()
    until(lambda: answers(api))
    assert api.read("/tickers/ACME/trend") == trend
    assert api.job("/tickers/NOPE/refresh")["state"] == "failed"


def test_replicas_start_at_once_on_an_empty_database(database_url, tmp_path):
    with ExitStack() as stack:
        ports, env = [free_port() for _ in range(3)], environment(database_url)
        servers = [launch("serve", "--port", port, env=env, log=tmp_path / "log") for port in ports]
        for server in servers:
            stack.enter_context(stopped_at_the_end(server))
        clients = [stack.enter_context(local_client(port)) for port in ports]
        until(lambda: any(server.poll() for server in servers) or all(map(answers, clients)))
        assert all(map(answers, clients)), (tmp_path / "log").read_text()


def test_a_hanging_thread_does_not_keep_a_stopped_server_alive():
    script = (
        "import threading; from app.cli.serving import leave_within;"
        "threading.Thread(target=threading.Event().wait).start(); leave_within(0.1)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0
