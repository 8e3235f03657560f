"""Prometheus metrics."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import Metric

from app.api.dependencies import Ctx
from app.api.gauges import gauge, gauges_of
from app.db.faults import DatabaseAway
from app.services.context import Context
from app.services.figures import figures
from app.services.monitoring import Vitals, vitals
from app.services.watchlist import this_hour

PATIENCE_SECONDS = 5  # Prometheus gives up after ten.
_QUICK_SECONDS, _REST_FACTOR = 1, 20


class _Collector(NamedTuple):
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


class StoredGauges:
    """The text of the gauges that follow from stored data, made anew only when that has changed."""

    def __init__(self) -> None:
        self._text = b""
        self._made_from: object = None
        self._rests_until = 0.0
        self._making: asyncio.Task[None] | None = None

    async def text(self, ctx: Context) -> bytes:
        """If making it is slow, the previous one serves meanwhile."""
        state = await ctx.db.revision(), this_hour(ctx)
        if not self._making and state != self._made_from and time.monotonic() > self._rests_until:
            self._making = asyncio.create_task(self._make(ctx, state))
        if (making := self._making) and (await asyncio.wait([making], timeout=PATIENCE_SECONDS))[0]:
            making.result()
        return self._text

    async def _make(self, ctx: Context, state: object) -> None:
        began = time.monotonic()
        try:
            collector = _Collector(gauges_of(await figures(ctx)))
            self._text, self._made_from = await asyncio.to_thread(generate_latest, collector), state
        finally:
            self._making = None
        # Data changes all through a night's run, which scrapes must not slow.
        if (seconds := time.monotonic() - began) > _QUICK_SECONDS:
            self._rests_until = time.monotonic() + _REST_FACTOR * seconds


async def metrics(ctx: Ctx, request: Request) -> Response:
    try:
        now, stored = await vitals(ctx), await request.app.state.gauges.text(ctx)
    except DatabaseAway:
        now, stored = None, b""  # An outage is when the other metrics matter most.
    collectors = (request.app.state.latency, PROCESS_COLLECTOR, _Collector(_vital_gauges(now)))
    text = b"".join(map(generate_latest, collectors)) + stored
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _vital_gauges(now: Vitals | None) -> Iterator[Metric]:
    yield gauge("database_up", "Whether the database answers", now is not None)
    if not now:
        return
    yield gauge("worker_up", "Whether a worker reported in just now", now.worker_running)
    jobs = (({"kind": kind, "state": state}, count) for (kind, state), count in now.jobs.items())
    yield gauge("jobs", "Stored jobs", jobs)
    waiting = (({"destination": number}, count) for number, count in now.messages_waiting.items())
    yield gauge("messages_waiting", "Messages that a destination has yet to take", waiting)
    out = (({"provider": name}, is_out) for name, is_out in now.providers_out.items())
    yield gauge("provider_out", "Whether a provider of prices is out", out)
    finished = now.night_finished_at.timestamp() if now.night_finished_at else 0
    yield gauge("last_nightly_timestamp_seconds", "When a nightly run last finished", finished)
