"""A night on the real server, with report dates, portfolios and alerts, at two sizes.

python -m benchmarks.night 500 5000 --database sqlite
"""

import argparse
import os
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import NamedTuple

import psutil

from app.db.record_blocks import HORIZONS
from benchmarks.bench import DATABASES, Row, scratch_database, settle
from benchmarks.night_database import PORTFOLIOS, fill
from benchmarks.night_market import Market
from benchmarks.night_reads import measure_reads
from tests.processes import environment, serving
from tests.service import ok, until
from tests.standins.receivers import Webhook
from tests.standins.yahoo import YahooStandIn

SIZES, BARS = (50, 500), 9000


class Cost(NamedTuple):
    """Of the server and its children together."""

    cpu_seconds: float
    peak: float  # resident MiB
    server_peak: float  # without the children


class Meter(Thread):
    def __init__(self, pid):
        super().__init__(daemon=True)
        self._server, self._done = psutil.Process(pid), Event()
        self._cpu, self._peak, self._server_peak = {}, 0, 0

    def run(self):
        while not self._done.wait(0.1):
            sizes = []
            for member in (self._server, *self._server.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    sizes.append(member.memory_info().rss / 2**20)
                    self._cpu[member.pid] = sum(member.cpu_times()[:2])
            self._peak = max(self._peak, sum(sizes))
            self._server_peak = max(self._server_peak, sizes[0])

    def finish(self):
        self._done.set()
        self.join()
        return Cost(sum(self._cpu.values()), self._peak, self._server_peak)


@contextmanager
def after_a_night(kind, tickers, bars, keep=None):
    """A server whose night has just run, with its environment and that night's seconds and Cost."""
    market = Market(tickers, bars)
    with scratch_database(kind) as (folder, url), YahooStandIn() as yahoo, Webhook() as webhook:
        fill(url, market, keep or folder)
        os.sync()  # Or the night would wait for the disk to take the set-up.
        market.show(yahoo)
        env = environment(url, yahoo, notify=webhook.address)
        began = time.perf_counter()
        with serving(env=env, log=folder / "log") as client:
            (meter := Meter(client.process.pid)).start()
            result = _await_night(client, webhook)
            seconds, cost = time.perf_counter() - began, meter.finish()
            _check_downloads(market, result, yahoo)
            _check_record(market, result, client)
            _check_messages(market, client, webhook)
            yield client, env, seconds, cost


def _await_night(client, webhook):
    """The one that the server finds due as it starts, until its briefing has been delivered."""
    jobs = ok(client.get("/jobs"))["jobs"]
    night = max(job["id"] for job in jobs if job["kind"] == "nightly")
    while not (job := ok(client.get(f"/jobs/{night}?wait=600")))["ended_at"]:
        pass
    assert job["state"] == "succeeded", job["error"]
    until(lambda: any("briefing" in message["title"] for message in webhook.received), 600)
    settle(client)
    return job["result"]


def _check_downloads(market, result, yahoo):
    everyone = sorted(market.original_of)
    assert sorted(one["ticker"] for one in result["tickers"] if one["inserted"] == 1) == everyone
    assert sorted(name for kind, name in yahoo.date_requests if kind == "calendar") == everyone
    reports = result["reports"]
    assert [one["ticker"] for one in reports["tickers"] if not one["error"]] == everyone
    assert {market.reports_sooner, *market.copies_of(market.reports_sooner)} <= {
        *reports["changed"]
    }
    if len(market.originals) > 2:
        assert ("page", "T1") in yahoo.date_requests


def _check_record(market, result, client):
    each_horizon = len(HORIZONS) * len(market.original_of)
    assert result["trained"]["id"]
    assert not result["trained"]["skipped"]
    assert result["published"] == each_horizon
    newest = str(market.days[-1])
    of_tickers = ok(client.get("/track-record/rows?limit=200000"))["rows"]
    assert _graded_on(newest, of_tickers) == each_horizon
    for name in PORTFOLIOS:
        forecasts = ok(client.get(f"/portfolios/{name}/track-record"))["forecasts"]
        assert forecasts[0]["origin"] == newest
        assert _graded_on(newest, forecasts) == len(HORIZONS)


def _graded_on(day, forecasts):
    return sum(one["target"] == day and one["actual"] is not None for one in forecasts)


def _check_messages(market, client, webhook):
    due = sum(alert["note"] == "due" for alert in ok(client.get("/alerts"))["alerts"])
    assert due == 4 + 2 * len(market.copies_of("T0")) + len(market.copies_of(market.reports_sooner))
    until(lambda: sum(text.endswith("Your note: due") for text in webhook.texts) == due)
    assert any(text.startswith("There is news on") for text in webhook.texts), webhook.texts


def compare(kinds, sizes, keep=None, *, reads=False):
    """Each size beside the first, whose time for a ticker it may exceed by a tenth."""
    with TemporaryDirectory() as folder:
        for kind in kinds:
            first = None
            for tickers in sizes:
                night = after_a_night(kind, tickers, BARS, keep or Path(folder))
                with night as (client, _, seconds, cost):
                    first, what = first or seconds, f"{tickers:,} tickers, {kind}"
                    yield from _rows(what, seconds, cost, first, 1.1 * tickers / sizes[0])
                    if reads and tickers == sizes[-1]:
                        yield from measure_reads(client, what)


def _rows(what, seconds, cost, first, bound):
    yield Row(
        f"A night beside the smallest, {what}",
        f"{seconds:.1f} s, {cost.cpu_seconds:.1f} CPU-s",
        f"{first:.1f} s",
        f"{seconds / first:.1f}×",
        f"within {bound:.3g}×",
        seconds / first <= bound,
    )
    memory = f"{cost.peak:.0f} MiB, the server alone {cost.server_peak:.0f}"
    yield Row(f"Its peak memory, {what}", memory, "", "", "under 1 GiB", cost.peak < 1024)


def measure(_bench):
    yield from compare(DATABASES, SIZES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES, help="counts of tickers")
    parser.add_argument("--database", choices=DATABASES, help="by default, each")
    parser.add_argument("--keep", type=Path, help="a folder for filled SQLite databases, to reuse")
    parser.add_argument("--reads", action="store_true", help="then load the largest with reads")
    options = parser.parse_args()
    kinds = [options.database] if options.database else DATABASES
    for row in compare(kinds, options.sizes, options.keep, reads=options.reads):
        print(*filter(None, row[:-1]), "met" if row.met else "missed", sep=" | ", flush=True)
