"""What every benchmark shares: prices, databases, the peers' environment and the result's shape."""

import json
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pandas as pd

import tickcone
from tests.generated import bars_of
from tests.mysql_server import MYSQLD, MySql
from tickcone.files.reader import read_price_file

PEERS = Path(__file__).with_name("peers")
DATABASES = ["sqlite", "mysql"] if MYSQLD else ["sqlite"]


class Row(NamedTuple):
    what: str
    ours: str
    peer: str
    ratio: str
    target: str = ""
    met: bool | None = None


@dataclass
class Bench:
    prices: Path | None
    peer_python: Path

    def panel(self):
        if not self.prices:
            return {f"T{seed}": clustered_walk(7000, seed) for seed in range(30)}
        files = sorted(self.prices.glob("*.csv"))
        return {file.stem: read_price_file(file.read_bytes()).series[0].bars for file in files}

    def frame(self):
        """The prices as `read_prices` gives them: a row for each ticker and day."""
        return tickcone.read_prices(self.prices) if self.prices else frame_of(self.panel())

    def peer(self, script, *arguments):
        """Runs a script of `peers/`, which prints JSON as its last line."""
        command = [self.peer_python, PEERS / script, *map(str, arguments)]
        return last_json(command)


def frame_of(panel):
    tables = (pd.DataFrame(vars(bars)).assign(ticker=symbol) for symbol, bars in panel.items())
    return tickcone.read_prices(pd.concat(tables, ignore_index=True), screen=False)


def last_json(command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def clustered_walk(count, seed):
    """Prices whose calm and wild spells come in clusters, as real ones do."""
    rng = np.random.default_rng(seed)
    mood = np.convolve(rng.normal(0, 0.08, count), 0.98 ** np.arange(300))[:count]
    steps = 0.012 * np.exp(mood) * rng.standard_t(6, count)
    return bars_of((100 * np.exp(steps.cumsum())).round(4))


def market_walks(tickers, count):
    """Clustered walks that move together, by symbol."""
    market = clustered_walk(count, 0).close
    return {
        f"T{seed}": bars_of(np.sqrt(market * clustered_walk(count, seed).close).round(4))
        for seed in range(1, tickers + 1)
    }


@contextmanager
def scratch_database(kind):
    """A folder and an empty database. MySQL runs with its default, durable settings."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if kind == "sqlite":
            yield folder, f"sqlite+aiosqlite:///{folder}/tickcone.db"
        else:
            with MySql(folder, durable=True) as server:
                yield folder, server.new_database()


def long_file(panel):
    """Dates and closes of many tickers, as one CSV."""
    lines = (
        f"{symbol},{day},{close}\n"
        for symbol, bars in panel.items()
        for day, close in zip(bars.date.astype(str), bars.close.tolist(), strict=True)
    )
    return ("Ticker,Date,Close\n" + "".join(lines)).encode()


@contextmanager
def peak_memory(process):
    """Afterwards it has the `peak` resident MiB, as Linux counts them, and what that `added`."""

    def mebibytes(field):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024

    Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # resets the peak
    before, memory = mebibytes("VmRSS"), SimpleNamespace()
    yield memory
    memory.peak = mebibytes("VmHWM")
    memory.added = memory.peak - before


def blocking_url(url):
    return url.replace("+aiosqlite", "").replace("+asyncmy", "+mysqlconnector")


def timed(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def settle(client):
    while (
        client.get("/jobs?state=queued").json()["jobs"]
        + client.get("/jobs?state=running").json()["jobs"]
    ):
        time.sleep(0.5)
