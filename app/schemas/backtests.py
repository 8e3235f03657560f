"""Backtests."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    create_model,
    model_validator,
)

from app.schemas.common import (
    Body,
    PortfolioName,
    Report,
    Seed,
    Symbols,
    Table,
    split_commas,
    tabulate,
)
from app.schemas.forecasts import Bands
from app.schemas.model_names import ModelName
from app.schemas.terminal import PERCENT, RATIO, left_out
from app.schemas.tickers import SkippedTicker
from tickcone import limits
from tickcone.errors import BadInput
from tickcone.evaluation.folds import Refit
from tickcone.evaluation.scoring import Verdict
from tickcone.models.table import BASELINES, DEFAULT

# Those that fit in a terminal: the strongest, which the table of models lists last.
_TERMINAL_BASELINES = list(BASELINES)[-3:]

OF_A_PORTFOLIO = ""  # the `ticker` that a portfolio's rows are stored under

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
    portfolio: PortfolioName | None = Field(
        None, description="In place of tickers: today's weights, bought at each origin and held"
    )

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if self.portfolio and self.tickers:
            raise BadInput("tickers and portfolio both say what to test. Give only one of them.")
        return self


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


class _Situations(BaseModel):
    """Each is null where the situation never arose, or the backtest didn't measure it."""

    under_median: float | None = Field(None, description="The share of outcomes below the median")
    calm_cover80: float | None = Field(None, description="In the calmest fifth of the origins")
    wild_cover80: float | None = Field(None, description="In the wildest fifth")
    report_cover80: float | None = Field(None, description="In the windows that hold a report")
    report_cover95: float | None = None
    report_windows: int | None = None


if TYPE_CHECKING:
    BacktestScore = _Accuracy
else:
    _Versus = create_model(
        "_Versus",
        **{
            f"vs_{baseline}{ending}": (kind | None, None)
            for baseline in BASELINES
            for ending, kind in (("", float), ("_verdict", Verdict))
        },
    )

    class BacktestScore(_Situations, _Versus, _Accuracy):
        __doc__ = _Accuracy.__doc__


class OddsScore(BaseModel):
    """How often the events that the tested model gave these odds happened, over all tickers."""

    horizon: int
    event: Literal["close_below", "close_above", "touch_below", "touch_above"]
    odds: float
    happened: float
    windows: int


class BreachScore(BaseModel):
    """How often a portfolio lost more than a forecaster's 95% value at risk."""

    horizon: int
    forecaster: str
    windows: int
    breaches: int
    rate: float
    rate_low: float = Field(description="With `rate_high`, a 95% interval that allows for overlap")
    rate_high: float
    fits: bool = Field(description="Whether 5% lies in that interval")
    model_loss_ratio: float | None = Field(description="The tested model's loss over this one's")
    model_verdict: Verdict | None


class BacktestSummary(BaseModel):
    id: int
    created_at: datetime
    model: str
    start: date
    refit: str
    horizons: list[int]
    tickers: list[str]
    portfolio: str | None = None


class Backtests(Report):
    backtests: list[BacktestSummary]

    def table(self) -> Table:
        rows = [
            (
                one.id,
                one.created_at,
                one.model,
                one.start,
                one.refit,
                " ".join(one.tickers),
                one.portfolio,
            )
            for one in self.backtests
        ]
        return Table(["id", "created_at", "model", "start", "refit", "ticker", "portfolio"], rows)


class BacktestScores(BaseModel):
    pooled: list[BacktestScore]
    scores: list[BacktestScore]
    skipped: list[SkippedTicker]
    notes: list[str]
    odds: list[OddsScore] = []
    breaches: list[BreachScore] = Field([], description="For a portfolio")


_SITUATIONS = {
    "calm_cover80": "inside the 80% band after calm spells",
    "wild_cover80": "after wild ones",
    "report_cover80": "in windows with a report",
    "under_median": "of all outcomes under the median",
}


class Backtest(BacktestScores, BacktestSummary, Report):
    def table(self) -> Table:
        return tabulate(BacktestScore, [*self.pooled, *self.scores])

    def terminal_table(self) -> Table:
        if self.portfolio:
            return tabulate(BreachScore, self.breaches).only(
                "horizon forecaster rate fits model_loss_ratio model_verdict",
                rate=PERCENT,
                model_loss_ratio=RATIO,
            )
        ratios = [f"vs_{baseline}" for baseline in _TERMINAL_BASELINES]
        table = tabulate(BacktestScore, self.pooled).only(
            f"horizon forecaster cover80 cover95 {' '.join(ratios)} {ratios[-1]}_verdict",
            cover80=PERCENT,
            cover95=PERCENT,
            **dict.fromkeys(ratios, RATIO),
        )
        return table._replace(columns=[*table.columns[:-1], f"{_TERMINAL_BASELINES[-1]}_verdict"])

    def remarks(self) -> Iterable[str]:
        if self.portfolio:
            yield (
                f"Backtest {self.id}, of {self.portfolio}. rate is how often the loss passed the "
                f"95% value at risk, and a ratio below 1 is a gain for {self.model}."
            )
        else:
            yield f"Backtest {self.id}, all tickers together. format=csv adds each ticker."
        for score in (vars(one) for one in self.pooled if one.forecaster == self.model):
            shares = [
                f"{score[name]:.1%} {words}"
                for name, words in _SITUATIONS.items()
                if score[name] is not None
            ]
            if shares:
                yield f"At {score['horizon']} days: {', '.join(shares)}."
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
    last_close: float = Field(description="The origin's close")
    target: date | None = Field(description="The day of the outcome")


class BacktestRows(BaseModel):
    rows: list[BacktestRow]
