"""A provider that is out."""

from datetime import datetime

from pydantic import BaseModel, Field, computed_field


class ProviderOutage(BaseModel):
    provider: str
    title: str
    since: datetime
    error: str = Field(description="Its latest failure")
    waiting: int = Field(description="How many tickers it has not refreshed")
    next_try: datetime | None = Field(description="When a worker asks again, if one will")

    @computed_field(description="All of this in words")  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        tickers = "1 ticker waits" if self.waiting == 1 else f"{self.waiting:,} tickers wait"
        again = " A running worker asks again every hour." if self.next_try else ""
        return (
            f"{self.title} has been out since {self.since:%Y-%m-%d %H:%M} UTC, and {tickers}. "
            f"{self.error}{again}"
        )
