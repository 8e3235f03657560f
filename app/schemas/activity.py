"""What a page that stays open asks every few seconds."""

from collections.abc import Iterable

from pydantic import BaseModel, Field

from app.schemas.common import Query, Report, Table, tabulate
from app.schemas.jobs import JobKind, JobState


class ActivityQuery(Query):
    after: int | None = Field(
        None, ge=0, lt=2**63, description="An earlier answer's `last_job`: also list newer jobs"
    )


class JobInBrief(BaseModel):
    id: int
    kind: JobKind
    ticker: str | None
    state: JobState
    progress: float


class Activity(Report):
    revision: int = Field(description="Changes whenever any process changes stored data")
    last_job: int
    stalled: bool = Field(description="Jobs are overdue, and no worker is there to run them")
    jobs: list[JobInBrief] = Field(description="The unfinished ones, and the newest since `after`")

    def table(self) -> Table:
        return tabulate(JobInBrief, self.jobs)

    def remarks(self) -> Iterable[str]:
        yield f"The data is at revision {self.revision}."
        if self.stalled:
            yield "No worker is running, so these jobs wait."
