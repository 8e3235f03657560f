"""Regression of the close on a ticker's other columns."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field
from typing_extensions import TypedDict

from app.schemas.advice import Advised, Said
from app.schemas.common import PeriodQuery, Report, Table, split_commas
from app.schemas.terminal import RATIO, about
from tickcone import limits
from tickcone.errors import BadInput

Feature = Literal["date", "open", "high", "low", "volume"]
RegressionTable = Literal["coefficients", "fitted", "loss"]


def each_once(names: list[str]) -> list[str]:
    if not names or len(set(names)) < len(names):
        raise BadInput("Name at least one column, and each only once: a repeat is collinear.")
    return names


class RegressionQuery(PeriodQuery):
    features: Annotated[list[Feature], BeforeValidator(split_commas), AfterValidator(each_once)] = (
        Field(["date"], description="What explains the close, as `date,volume`")
    )
    method: Literal["exact", "gradient"] = Field("exact", description="QR, or gradient descent")
    iterations: int = Field(700, ge=1, le=limits.ITERATIONS, description="Of gradient descent")
    learning_rate: float | None = Field(None, gt=0, description="By default chosen from the data")
    scale: Literal["minmax", "zscore"] = Field("minmax", description="Applied to the features")
    components: int | None = Field(
        None, ge=1, description="Regress on this many principal components of the features"
    )
    table: RegressionTable = Field("coefficients", description="What `format=csv` gives")


class FittedPoint(TypedDict):
    date: date
    close: float
    fitted: float


class RegressionReport(Report, Advised):
    ticker: str
    currency: str | None
    method: Literal["exact", "gradient"]
    start: date = Field(description="The first row used, and day 0 of the `date` feature")
    end: date
    observations: int = Field(description="Rows used: those that have every feature")
    coefficients: dict[str, float] = Field(description="Price per unit of each feature")
    intercept: float
    r2: float
    mse: float
    loss: list[float] = Field(description="Half the MSE after each iteration; empty if exact")
    learning_rate: float | None
    converged: bool = Field(description="Whether R² is within 1e-9 of the exact method's")
    summary: Said
    fitted: list[FittedPoint]
    chosen_table: RegressionTable = Field("coefficients", exclude=True)

    def table(self) -> Table:
        if self.chosen_table == "fitted":
            points = ((self.ticker, *point.values()) for point in self.fitted)
            return Table(["ticker", "date", "close", "fitted"], points)
        if self.chosen_table == "loss":
            steps = ((self.ticker, *step) for step in enumerate(self.loss, start=1))
            return Table(["ticker", "iteration", "loss"], steps)
        terms = {"intercept": self.intercept, **self.coefficients}
        return Table(
            ["ticker", "term", "coefficient", "r2", "mse", "converged"],
            ((self.ticker, *term, self.r2, self.mse, self.converged) for term in terms.items()),
        )

    def terminal_table(self) -> Table:
        return self.table()._replace(formats={"r2": RATIO})

    def remarks(self) -> Iterable[str]:
        return about(self.ticker, [self.summary])
