"""Backtests."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from app.schemas.common import Body, Report, Seed, Symbols, Table, split_commas, tabulate
from app.schemas.forecasts import Bands, Verdict
from app.schemas.tickers import SkippedTicker
from tickcone import limits

Horizons = Annotated[
    list[Annotated[int, Field(ge=1, le=limits.FORECAST_DAYS)]],
    Field(min_length=1, max_length=20),
    BeforeValidator(split_commas),
    AfterValidator(lambda horizons: sorted(set(horizons))),
]


class BacktestRequest(Body):
    tickers: Symbols | None = Field(None, description="Train and test on these; by default all")
    start: date = Field(description="The first origin", examples=["2018-01-01"])
    horizons: Horizons = [1, 5, 10, 20]
    refit: Literal["yearly", "never"] = "yearly"
    model: Literal["lstm", "classic", "ewma"] = "lstm"
    seed: Seed = 0


class BacktestScore(BaseModel):
    """In log returns. A `vs_` ratio below 1 is a gain; its verdict says if it is more than luck."""

    ticker: str | None = Field(description="Null for all tickers together")
    horizon: int
    forecaster: str
    windows: int
    pinball: float
    mse: float
    mae: float
    cover80: float
    cover95: float
    width: float = Field(description="Of the 80% band")
    direction: float | None = Field(description="How often the median had the move's sign")
    vs_fixed_band: float | None = None
    vs_fixed_band_verdict: Verdict | None = None
    vs_ewma: float | None = None
    vs_ewma_verdict: Verdict | None = None
    vs_garch: float | None = None
    vs_garch_verdict: Verdict | None = None


class BacktestSummary(BaseModel):
    id: int
    created_at: datetime
    model: str
    start: date
    refit: str
    horizons: list[int]
    tickers: list[str]


class Backtests(Report):
    backtests: list[BacktestSummary]

    def table(self) -> Table:
        rows = [
            (one.id, one.created_at, one.model, one.start, one.refit, " ".join(one.tickers))
            for one in self.backtests
        ]
        return Table(["id", "created_at", "model", "start", "refit", "ticker"], rows)


class BacktestScores(BaseModel):
    pooled: list[BacktestScore]
    scores: list[BacktestScore]
    skipped: list[SkippedTicker]
    notes: list[str]


class Backtest(BacktestScores, BacktestSummary, Report):
    def table(self) -> Table:
        return tabulate(BacktestScore, [*self.pooled, *self.scores])


class BacktestStored(BaseModel):
    id: int


class _Origin(BaseModel):
    ticker: str
    origin: date
    horizon: int


class BacktestRow(Bands, _Origin):
    actual: float | None = Field(description="Null where the outcome lies after the last bar")


class BacktestRows(BaseModel):
    rows: list[BacktestRow]
