"""Kills the API, the worker, compute children and MySQL at random under load, then audits.

python -m tests.faults.run [--database sqlite|mysql] [--kills 100] [--seed 0] [--lease 3]
"""

import argparse
import logging
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event, Thread

import numpy as np
import psutil

from app.services.prices.staging import clear_after_crashes
from tests.faults.workload import CHUNK, TOGETHER, Workload, with_context
from tests.mysql_server import MySql, free_port
from tests.processes import answers, environment, launch, local_client
from tests.service import ok, until
from tests.standins.yahoo import YahooStandIn


class Deployment:
    def __init__(self, env, folder, mysql):
        self.env, self.log, self.mysql, self.port = env, folder / "service.log", mysql, free_port()
        self.commands = {"api": ["serve", "--no-worker", "--port", self.port], "worker": ["worker"]}
        self.processes = {name: self._launch(name) for name in self.commands}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.kill()
            process.wait()

    def _launch(self, name):
        return launch(*self.commands[name], env=self.env, log=self.log)

    def kill_and_restart(self, victim):
        """False if there was no such process to kill."""
        if victim == "mysql":
            self.mysql.kill()
            self.mysql.start()
            return True
        process = self.processes["worker" if victim == "child" else victim]
        assert process.poll() is None, f"The {victim} exited by itself"
        children = psutil.Process(process.pid).children(recursive=True)
        if victim == "child":
            with suppress(psutil.NoSuchProcess, StopIteration):
                next(child for child in children if "spawn_main" in str(child.cmdline())).kill()
                return True
            return False
        process.kill()
        process.wait()
        until(lambda: not any(map(is_alive, children)), seconds=20)
        self.processes[victim] = self._launch(victim)
        return True


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def audit_bars(work):
    with_context(work.database_url, clear_after_crashes)  # as the worker does each minute
    tracked = {row["ticker"]: row["bars"] for row in ok(work.client.get("/tickers"))["tickers"]}
    assert tracked == dict(work.sql("SELECT ticker, COUNT(*) FROM stocks GROUP BY ticker"))
    assert len({tracked.get(symbol) for symbol in TOGETHER}) == 1, "An import is half stored"
    for symbol, count in work.acknowledged.items():
        assert tracked[symbol] in (count, count + CHUNK), f"{symbol} lost bars or is half written"
    for symbol, count in tracked.items():
        served = [
            bar["close"] for bar in ok(work.client.get(f"/tickers/{symbol}/prices"))["prices"]
        ]
        rows = work.sql(f"SELECT close_price FROM stocks WHERE ticker = '{symbol}' ORDER BY date")
        assert served == [close for (close,) in rows]
        ratio = np.array(served) / (work.files | work.feeds)[symbol].close[:count]
        assert (ratio == (1 if symbol in work.files else ratio[0])).all(), f"{symbol} mixes scales"
    return sum(tracked.values())


def audit_jobs(work, jobs):
    assert work.jobs <= {job["id"] for job in jobs}, "An acknowledged job is gone"
    asked = [job for job in jobs if job["kind"] in ("refresh", "nightly")]
    assert sum(job["id"] not in work.jobs for job in asked) <= work.unanswered, "A job was doubled"
    for job in jobs:
        assert job["state"] == "succeeded" or "died" in job["error"], job
    # Old models are pruned, but ids count every one that was ever stored.
    trained = [job["result"] for job in jobs if job["kind"] == "train" and job["result"]]
    claimed = [model for result in trained for model in result["models"]]
    stored = work.sql("SELECT id, job_id FROM models")
    assert len(set(claimed)) == len(claimed) > 0
    assert {model for model, _ in stored} <= set(claimed), "A model belongs to no finished job"
    assert len({job for _, job in stored}) == len(stored), "A job stored two models"


def audit_record(work, seen_earlier):
    rows = work.sql("SELECT ticker, origin, horizon, published_at FROM published")
    assert seen_earlier <= set(rows), "A published forecast was changed or lost"
    assert set(Counter(row[:2] for row in rows).values()) == {4}, "A night is doubled or partial"
    return len(rows)


def fault_run(folder, *, database, kills, seed, lease):
    with ExitStack() as stack:
        mysql = stack.enter_context(MySql(folder, durable=True)) if database == "mysql" else None
        url = mysql.new_database() if mysql else f"sqlite+aiosqlite:///{folder}/tickcone.db"
        yahoo = stack.enter_context(YahooStandIn())
        deployment = Deployment(environment(url, yahoo, job_lease=lease), folder, mysql)
        stack.enter_context(deployment)
        client = stack.enter_context(local_client(deployment.port))
        until(lambda: answers(client))
        work, done = Workload(client, yahoo, url, seed), Event()
        ok(client.post("/tickers/FEED0/refresh?wait=100"))
        work.unanswered += 1  # That job is not in the workload's books.

        def keep_writing():
            while not done.wait(0.25):
                work.step()

        writer = Thread(target=keep_writing)
        writer.start()
        chance, killed, published = random.Random(seed), Counter(), set()
        try:
            while killed.total() < kills:
                time.sleep(chance.uniform(0.2, 4))
                published |= set(
                    work.sql("SELECT ticker, origin, horizon, published_at FROM published")
                )
                victim = chance.choice(["api", "worker", "child", *(["mysql"] if mysql else [])])
                killed[victim] += deployment.kill_and_restart(victim)
            restarted = time.monotonic()
            assert writer.is_alive()
        finally:
            done.set()
            writer.join()

        def ended_jobs():
            jobs = ok(client.get("/jobs?limit=10000"))["jobs"]
            return all(job["ended_at"] for job in jobs) and jobs

        until(lambda: answers(client))
        until(ended_jobs, seconds=600)
        recovery = time.monotonic() - restarted
        work.night()
        jobs = until(ended_jobs)
        assert work.crashes == []
        audit_jobs(work, jobs)
        return {
            "kills": dict(killed),
            "bars": audit_bars(work),
            "jobs": dict(Counter(job["state"] for job in jobs)),
            "retried": sum(job["attempts"] > 1 for job in jobs),
            "published": audit_record(work, published),
            "seconds_until_all_jobs_ended": round(recovery, 1),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "mysql"], default="sqlite")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lease", type=float, default=3, help="seconds; the product's is 15")
    logging.disable()  # Our own connections break too when MySQL dies.
    with tempfile.TemporaryDirectory() as scratch:
        print(fault_run(Path(scratch), **vars(parser.parse_args())))
