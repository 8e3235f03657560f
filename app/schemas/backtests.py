"""Backtests."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model

from app.schemas.common import Body, Report, Seed, Symbols, Table, split_commas, tabulate
from app.schemas.forecasts import Bands
from app.schemas.model_names import ModelName
from app.schemas.terminal import PERCENT, RATIO, left_out
from app.schemas.tickers import SkippedTicker
from tickcone import limits
from tickcone.evaluation.folds import Refit
from tickcone.evaluation.scoring import Verdict
from tickcone.models.table import BASELINES, DEFAULT

# Those that fit in a terminal: the strongest, which the table of models lists last.
_TERMINAL_BASELINES = list(BASELINES)[-3:]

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
    refit: Refit = "yearly"
    model: ModelName = DEFAULT.name
    seed: Seed = 0


class _Accuracy(BaseModel):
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


if TYPE_CHECKING:
    BacktestScore = _Accuracy
else:
    BacktestScore = create_model(
        "BacktestScore",
        __base__=_Accuracy,
        __doc__=_Accuracy.__doc__,
        **{
            f"vs_{baseline}{ending}": (kind | None, None)
            for baseline in BASELINES
            for ending, kind in (("", float), ("_verdict", Verdict))
        },
    )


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

    def terminal_table(self) -> Table:
        ratios = [f"vs_{baseline}" for baseline in _TERMINAL_BASELINES]
        table = tabulate(BacktestScore, self.pooled).only(
            f"horizon forecaster cover80 cover95 {' '.join(ratios)} {ratios[-1]}_verdict",
            cover80=PERCENT,
            cover95=PERCENT,
            **dict.fromkeys(ratios, RATIO),
        )
        return table._replace(columns=[*table.columns[:-1], f"{_TERMINAL_BASELINES[-1]}_verdict"])

    def remarks(self) -> Iterable[str]:
        yield f"Backtest {self.id}, all tickers together. format=csv adds each ticker."
        yield from self.notes
        yield from left_out(self.skipped)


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
