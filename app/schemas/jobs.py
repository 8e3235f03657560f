"""Slow work."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from app.schemas.advice import Advised, Said
from app.schemas.common import Report, Table, WatchlistQuery
from app.schemas.model_names import ON_DEMAND

if TYPE_CHECKING:
    JobKind = str
else:
    JobKind = Literal[
        "refresh",
        "add",
        "factors",
        "reports",
        "nightly",
        "catch_up",
        "train",
        *ON_DEMAND,
        "backtest",
    ]
JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


class Job(Report, Advised):
    id: int
    kind: JobKind
    ticker: str | None
    state: JobState
    progress: float = Field(description="From 0 to 1")
    error: Said | None
    result: dict[str, Any] | None
    attempts: int
    created_at: datetime
    ended_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.state not in UNFINISHED

    def table(self) -> Table:
        return Jobs(jobs=[self]).table()

    def terminal_table(self) -> Table:
        return Jobs(jobs=[self]).terminal_table()

    def remarks(self) -> Iterable[str]:
        return Jobs(jobs=[self]).remarks()


class JobQuery(WatchlistQuery):
    state: JobState | None = None
    kind: JobKind | None = None
    limit: int = Field(1000, ge=1, le=10_000, description="How many of the newest")


class Jobs(Report):
    jobs: list[Job]

    def table(self) -> Table:
        columns = [name for name in Job.model_fields if name != "result"]
        return Table(columns, ([getattr(job, name) for name in columns] for job in self.jobs))

    def terminal_table(self) -> Table:
        return self.table().only("id kind ticker state progress created_at", progress=".0%")

    def remarks(self) -> Iterable[str]:
        return [f"Job {job.id}: {job.error}" for job in self.jobs if job.error]
