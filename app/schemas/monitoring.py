"""The service's own state."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from app.schemas.common import Report, Table, tabulate
from app.schemas.models import Trained
from app.schemas.report_changes import ReportRefresh
from app.schemas.tickers import RefreshReport


class Health(Report):
    status: Literal["ok"] = "ok"
    version: str
    database: Literal["sqlite", "mysql"]
    worker: Literal["running", "absent"] = Field(description="Whether one reported in just now")
    worker_seen_at: datetime | None
    last_night: date | None = Field(description="The latest nightly run that finished")
    offline: bool
    provider: str = Field(description="The title of the provider that new symbols come from")

    def table(self) -> Table:
        return tabulate(Health, [self])

    def terminal_table(self) -> Table:
        return self.table().only("status version database worker last_night offline")


class NightReport(RefreshReport):
    night: date
    reports: ReportRefresh = ReportRefresh()
    trained: Trained | None = None
    published: int = 0
