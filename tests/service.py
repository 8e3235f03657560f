"""The real server and worker, in a thread of the test's own process and on the test's clock."""

import asyncio
import socket
import time
from contextlib import AsyncExitStack
from threading import Event, Thread

import httpx
from sqlalchemy import text

from app.cli.serving import http_server
from app.services.context import open_context, wall_clock
from app.worker.loop import working
from tests.generated import as_csv


class Service(httpx.Client):
    """An HTTP client of its own server. Set `now` to stop the server's clock at that instant."""

    def __init__(self, settings, *, worker=True):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        super().__init__(base_url=self.url, timeout=120, trust_env=False, verify=False)
        self.now = None
        self._ready = Event()
        self._thread = Thread(
            target=asyncio.run, args=(self._serve(settings, worker),), daemon=True
        )
        self._thread.start()
        assert self._ready.wait(60), "The server did not start"

    async def _serve(self, settings, worker):
        async with AsyncExitStack() as stack:
            opened = open_context(settings, lambda: self.now or wall_clock())
            self.ctx = await stack.enter_async_context(opened)
            if worker:
                await stack.enter_async_context(working(self.ctx))
            needs_key = bool(settings.api_key or settings.read_key)
            self._server = http_server(self.ctx, needs_key=needs_key)
            self._loop = asyncio.get_running_loop()
            self._ready.set()
            await self._server.serve([self._listener])

    def stop(self):
        if self.is_closed:
            return
        self.close()
        self.ctx.stopping = self._server.should_exit = True
        self._thread.join(60)
        assert not self._thread.is_alive(), "The server did not stop"

    def call(self, operation, *arguments):
        """Runs a service function on the server's own loop."""
        return self._await(operation(self.ctx, *arguments))

    def sql(self, query):
        return [tuple(row) for row in self._await(self.ctx.db.rows(text(query)))]

    def _await(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(120)

    def read(self, path, **params):
        return ok(self.get(path, params=params or None))

    def upload(self, symbol, bars, **params):
        return ok(self.post(f"/tickers/{symbol}/prices", content=as_csv(bars), params=params))

    def job(self, path, body=None, **params):
        """The job of this POST, once it has ended."""
        response = self.post(path, json=body, params={"wait": 110, **params})
        assert response.status_code == 200, response.text
        return response.json()

    def result(self, path, body=None, **params):
        job = self.job(path, body, **params)
        assert job["state"] == "succeeded", job
        return job["result"]

    def closes(self, symbol):
        return [bar["close"] for bar in self.read(f"/tickers/{symbol}/prices")["prices"]]

    def settle(self):
        """Waits until no job is left to do."""
        until(lambda: all(job["ended_at"] for job in self.read("/jobs")["jobs"]))


def ok(response):
    assert response.is_success, response.text
    return response.json()


def problem(response, status):
    """The detail of a proper error answer."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.05)
    return result
