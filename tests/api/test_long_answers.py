"""Long answers are streamed, shared and bounded, and nothing is done for clients that left."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from app.api import answer_cache, shared_answer
from app.services import trends
from app.services.forecasting import forecasts
from tests.api.test_defaults import sent
from tests.generated import random_walk
from tests.service import until


@pytest.fixture
def api(start):
    api = start(worker=False)
    for seed in range(6):
        api.upload(f"T{seed}", random_walk(80, seed))
    api.upload("SHORT", random_walk(5))
    return api


class Gate:
    """Holds up a function's calls, and counts them."""

    def __init__(self, monkeypatch, module, name):
        self.calls, self.open, self.function = [], Event(), getattr(module, name)

        def held(*arguments):
            self.calls.append(arguments)
            assert self.open.wait(60)
            return self.function(*arguments)

        monkeypatch.setattr(module, name, held)


def asking(api, path, method="GET"):
    return sent(api, f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n\r\n")


def tasks_running(api, name):
    async def count(_ctx):
        return sum(name in task.get_coro().__qualname__ for task in asyncio.all_tasks())

    return api.call(count)


@pytest.mark.parametrize("disk", [0, 2**30])
def test_a_streamed_answer_has_the_bytes_of_a_whole_one(api, start, monkeypatch, disk):
    paths = [f"/forecast?model=ewma&days=30&levels=0.01&format={one}" for one in ("json", "csv")]
    monkeypatch.setattr(forecasts, "_POINTS_A_PAGE", 10**9)
    whole = [api.get(path) for path in paths]
    assert whole[0].json()["skipped"][0]["ticker"] == "SHORT"
    monkeypatch.setattr(forecasts, "_POINTS_A_PAGE", 1)
    monkeypatch.setattr(shared_answer, "SENT_WHOLE", 2000)
    monkeypatch.setattr(answer_cache, "DISK_FOR_ANSWERS", disk)
    other = start(worker=False)
    with ThreadPoolExecutor(6) as pool:
        for expected, streamed in zip(whole * 3, pool.map(other.get, paths * 3), strict=True):
            assert streamed.headers["transfer-encoding"] == "chunked"
            assert streamed.content == expected.content


def test_identical_calls_share_a_computation_that_outlives_the_first_client(api, monkeypatch):
    gate, path = Gate(monkeypatch, forecasts, "_compute"), "/forecast?model=ewma&tickers=T0,T1"
    first = asking(api, path)
    until(lambda: gate.calls)
    with ThreadPoolExecutor(3) as pool:
        answers = [pool.submit(api.read, path) for _ in range(3)]
        until(lambda: tasks_running(api, "on_leaving") == 4)
        first.close()
        time.sleep(2.2)  # Long for a call, and the others still wait for it.
        gate.open.set()
        assert [len(answer.result()["forecasts"]) for answer in answers] == [2] * 3
    assert len(gate.calls) == 2


def test_two_large_reads_compute_at_once_and_none_for_a_client_that_left(api, monkeypatch):
    gate = Gate(monkeypatch, forecasts, "_compute")
    monkeypatch.setattr(forecasts, "_POINTS_A_PAGE", 1)
    clients = [asking(api, f"/forecast?model=ewma&days={days}") for days in range(1, 21)]
    until(lambda: tasks_running(api, "on_leaving") == 20 and len(gate.calls) == 2)
    assert api.read("/tickers/T0/trend")["ticker"] == "T0"
    for client in clients:
        client.close()
    until(lambda: not tasks_running(api, "on_leaving"))
    gate.open.set()
    until(lambda: not tasks_running(api, "SharedAnswer"))
    assert len(gate.calls) == 2
    assert len(api.read("/forecast", model="ewma")["forecasts"]) == 6


def test_waiting_holds_up_nobody_and_ends_when_the_client_leaves(api):
    clients = [asking(api, f"/forecast?wait={600 - number}") for number in range(15)]
    clients += [asking(api, "/jobs/1?wait=600") for _ in range(10)]
    clients += [asking(api, "/tickers/NEW/refresh?wait=600", "POST")]
    until(lambda: tasks_running(api, "on_leaving") == 26)
    assert len(api.read("/tickers")["tickers"]) == 7
    assert api.read("/jobs/1")["state"] == "queued"
    for client in clients:
        client.close()
    until(lambda: not tasks_running(api, "SharedAnswer") and not tasks_running(api, "run_asgi"))
    assert api.read("/jobs", kind="refresh")["jobs"][0]["state"] == "queued"


def test_an_answer_stays_cached_until_its_own_data_changes(api, monkeypatch):
    gate = Gate(monkeypatch, trends, "quarters_of")
    gate.open.set()
    api.read("/tickers/T0/trend")
    before = api.call(lambda ctx: ctx.db.revision())
    api.upload("T0", random_walk(80, 0))
    api.post("/tickers/T1/refresh")
    assert api.call(lambda ctx: ctx.db.revision()) == before
    api.upload("OTHER", random_walk(5))
    api.delete("/tickers/T1")
    api.read("/tickers/T0/trend")
    assert len(gate.calls) == 1
    api.upload("T0", random_walk(80, 0, end="2024-07-01")[-1:], screen=False)
    assert api.read("/tickers/T0/trend")["quarters"][-1]["quarter"] == "2024Q3"
