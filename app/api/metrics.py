"""Prometheus metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from app.api.dependencies import Ctx
from app.db.faults import DatabaseAway
from app.services.monitoring import Vitals, vitals


async def metrics(ctx: Ctx, request: Request) -> Response:
    try:
        stored = await vitals(ctx)
    except DatabaseAway:
        stored = None  # An outage is when the other metrics matter most.
    collectors = (request.app.state.latency, PROCESS_COLLECTOR, _Gauges(stored))
    return Response(b"".join(map(generate_latest, collectors)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass
class _Gauges:
    vitals: Vitals | None

    def collect(self) -> Iterator[Metric]:
        yield _gauge("database_up", "Whether the database answers", self.vitals is not None)
        if not (now := self.vitals):
            return
        yield _gauge("worker_up", "Whether a worker reported in just now", now.worker_running)
        jobs = GaugeMetricFamily("tickcone_jobs", "Stored jobs", labels=["kind", "state"])
        for labels, count in now.jobs.items():
            jobs.add_metric(labels, count)
        yield jobs
        yield _gauge("tickers", "Tracked tickers", len(now.tickers))
        yield _gauge("stale_tickers", "Tickers that lack a bar", sum(t.stale for t in now.tickers))
        failed = sum(bool(ticker.last_error) for ticker in now.tickers)
        yield _gauge("failed_tickers", "Tickers whose last refresh failed", failed)
        ages = [(now.today - t.last_date).days for t in now.tickers if not t.simulated]
        yield _gauge("data_age_days", "Age of the oldest last bar", max(ages, default=0))
        finished = now.night_finished_at.timestamp() if now.night_finished_at else 0
        yield _gauge("last_nightly_timestamp_seconds", "When a nightly run last finished", finished)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"tickcone_{name}", meaning, float(value))
