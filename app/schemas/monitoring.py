"""The service's own state."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

from pydantic import Field

from app.schemas.common import Report, Table
from app.schemas.models import Trained
from app.schemas.outages import ProviderOutage
from app.schemas.report_changes import ReportRefresh
from app.schemas.tickers import RefreshReport


class Health(Report):
    status: Literal["ok"] = "ok"
    version: str
    database: Literal["sqlite", "mysql"]
    worker: Literal["running", "absent"] = Field(description="Whether one reported in just now")
    worker_seen_at: datetime | None
    last_night: date | None = Field(description="The latest night that succeeded, or was mended")
    offline: bool
    provider: str = Field(description="The title of the provider that new symbols come from")
    providers: dict[str, str] = Field(description="The configured ones' titles, by `source`")
    outages: list[ProviderOutage]

    def table(self) -> Table:
        cells = dict(self) | {
            "providers": " ".join(self.providers),
            "outages": " ".join(outage.provider for outage in self.outages),
        }
        return Table(list(cells), [list(cells.values())])

    def terminal_table(self) -> Table:
        return self.table().only("status version database worker last_night offline providers")

    def remarks(self) -> Iterable[str]:
        return [outage.text for outage in self.outages]


class NightReport(RefreshReport):
    """The result of a `nightly` or a `catch_up` job."""

    night: date
    reports: ReportRefresh = ReportRefresh()
    trained: Trained | None = None
    published: int = 0
