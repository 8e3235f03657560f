"""Trained models."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from app.schemas.common import Body, PeriodQuery, Report, Seed, Symbol, Symbols, Table, tabulate
from app.schemas.forecasts import Scores
from app.schemas.model_names import TrainedName
from app.schemas.terminal import PERCENT, RATIO, left_out
from app.schemas.tickers import SkippedTicker
from tickcone import limits
from tickcone.errors import BadInput
from tickcone.models.interface import LossName
from tickcone.models.table import DEFAULT, MODELS


class TrainRequest(Body):
    model: TrainedName = DEFAULT.name
    tickers: Symbols = Field([], description="For a model that is trained per ticker")
    loss: LossName = Field("mse", description="For a model that has a choice of loss")
    seed: Seed = 0

    @model_validator(mode="after")
    def _options_fit_the_model(self) -> Self:
        model = MODELS[self.model]
        if self.tickers and model.learns_from == "pool":
            raise BadInput(
                f"{model.title} is one model for the whole watchlist. Leave out tickers, or "
                "choose a model that is trained per ticker."
            )
        if self.loss != "mse" and not model.takes_loss:
            raise BadInput(f"{model.title} has its own loss. Leave out loss.")
        return self


class Trained(Report):
    id: int | None = Field(None, description="The first of `models`")
    models: list[int] = []
    skipped: list[SkippedTicker] = []

    def table(self) -> Table:
        return Table(["id"], ([model] for model in self.models))

    def remarks(self) -> Iterable[str]:
        return left_out(self.skipped)


class TrainingData(BaseModel):
    ticker: str
    bars: int
    first_date: date
    last_date: date


class ModelSummary(BaseModel):
    id: int
    kind: TrainedName
    scope: Literal["real", "simulated"]
    ticker: str | None = Field(description="Null for a model that serves the whole watchlist")
    trained_at: datetime
    validated_from: date = Field(description="The validation model saw nothing from this day on")


class Models(Report):
    models: list[ModelSummary]

    def table(self) -> Table:
        return tabulate(ModelSummary, self.models)


class _Named(BaseModel):
    ticker: str


class TickerScores(Scores, _Named):
    pass


class ValidationQuery(PeriodQuery):
    """`start` and `end` select by the day that was forecast."""

    ticker: Symbol | None = Field(None, description="Needed for a model of the whole watchlist")
    horizon: int = Field(1, ge=1, le=limits.FORECAST_DAYS)


class ValidationPoint(BaseModel):
    date: date
    actual: float
    predicted: float = Field(description="The median, forecast `horizon` bars earlier")
    lo80: float
    hi80: float


class ValidationSeries(Report):
    ticker: str
    horizon: int
    points: list[ValidationPoint]

    def table(self) -> Table:
        return tabulate(ValidationPoint, self.points, ticker=self.ticker, horizon=self.horizon)


class Model(ModelSummary, Report):
    seed: int
    trained_on: list[TrainingData]
    outdated: bool = Field(description="The prices that it serves, or its recipe, have changed")
    loss_curve: list[float] = Field(
        description="Training loss of the fit on all bars, as means over even spans of `steps`; "
        "empty if it is not trained in steps"
    )
    steps: int | None = Field(description="Null if there are none, or their number was not stored")
    validation_loss_curve: list[float] = Field(description="The same for the fit on the first 75%")
    validation_steps: int | None
    validation: list[TickerScores]
    validation_series: list[ValidationPoint] | None = Field(
        description="Of a model for one ticker: the next day's price, actual against predicted"
    )

    def table(self) -> Table:
        return tabulate(TickerScores, self.validation)

    def terminal_table(self) -> Table:
        return self.table().only(
            "ticker horizon cover80 cover95 loss_vs_baseline verdict",
            cover80=PERCENT,
            cover95=PERCENT,
            loss_vs_baseline=RATIO,
        )

    def remarks(self) -> Iterable[str]:
        yield f"Model {self.id} ({self.kind}), validated from {self.validated_from}."
        if self.outdated:
            yield "It is out of date. POST /models trains a new one."
