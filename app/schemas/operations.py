"""The service's own state."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.schemas.models import Trained
from app.schemas.tickers import RefreshReport


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    database: Literal["sqlite", "mysql"]
    worker: Literal["running", "absent"] = Field(description="Whether one reported in just now")
    worker_seen_at: datetime | None
    last_night: date | None = Field(description="The latest nightly run that finished")
    offline: bool
    provider: str = Field(description="The title of the provider that new symbols come from")


class NightReport(RefreshReport):
    night: date
    trained: Trained | None = None
    published: int = 0
