"""Published forecasts, graded against what happened."""

from collections.abc import Iterable
from datetime import date, datetime

from pydantic import BaseModel, Field

from app.schemas.common import PeriodQuery, Report, Table, WatchlistQuery, tabulate
from app.schemas.forecasts import Bands
from app.schemas.terminal import PERCENT, RATIO
from tickcone.evaluation.scoring import Verdict


class RecordQuery(PeriodQuery, WatchlistQuery):
    """`start` and `end` select by origin."""


class RecordRowsQuery(RecordQuery):
    limit: int = Field(10_000, ge=1, le=200_000, description="How many of the newest")


class HorizonRecord(BaseModel):
    """Each `_low` and `_high` is a 95% interval that allows for overlap and for co-movement."""

    ticker: str | None = Field(description="Null for several tickers together")
    horizon: int
    count: int
    cover50: float | None
    cover80: float | None
    cover80_low: float | None
    cover80_high: float | None
    cover90: float | None
    cover95: float | None
    cover95_low: float | None
    cover95_high: float | None
    loss_vs_baseline: float | None
    loss_low: float | None
    loss_high: float | None
    verdict: Verdict


class TrackRecord(Report):
    published: int
    graded: int = Field(description="Live forecasts whose outcome is known; only these are scored")
    pending: int = Field(description="Live forecasts that wait for their outcome")
    late: int = Field(description="Published after their first day had closed, so never counted")
    removed: list[str] = Field(description="Tickers in this record that are no longer tracked")
    horizons: list[HorizonRecord]
    summary: str

    def table(self) -> Table:
        return tabulate(HorizonRecord, self.horizons)

    def terminal_table(self) -> Table:
        return self.table().only(
            "horizon count cover80 cover95 loss_vs_baseline verdict",
            cover80=PERCENT,
            cover95=PERCENT,
            loss_vs_baseline=RATIO,
        )

    def remarks(self) -> Iterable[str]:
        return [self.summary]


class _Publication(BaseModel):
    ticker: str
    origin: date
    horizon: int
    target: date
    published_at: datetime
    live: bool
    model: str
    last_close: float


class PublishedForecast(Bands, _Publication):
    """All prices are on the scale of the day of publication, even after a split."""

    actual: float | None


class PublishedForecasts(Report):
    rows: list[PublishedForecast]

    def table(self) -> Table:
        return tabulate(PublishedForecast, self.rows)

    def terminal_table(self) -> Table:
        return self.table().only("ticker origin horizon live lo80 median hi80 actual")
