"""The price equation fitted to one ticker, and the job that fetches its outside figures."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from app.schemas.common import PeriodQuery, Query, Report, Symbols, Table, tabulate
from app.schemas.terminal import about, left_out

FactorTable = Literal["contributions", "weights"]


class FactorQuery(PeriodQuery):
    table: FactorTable = Field("contributions", description="What `format=csv` gives")


class Contribution(BaseModel):
    """In prices. The four terms sum to `price_change`."""

    quarter: str = Field(examples=["2024Q1"])
    macro: float
    micro: float
    technical: float
    noise: float
    price_change: float = Field(description="From the previous quarter's last close")


class FactorReport(Report):
    ticker: str
    currency: str | None
    start: date = Field(description="The first day on which every fitted factor is known")
    end: date
    observations: int
    weights: dict[str, float] = Field(description="Daily price change per unit of each factor")
    standard_errors: dict[str, float]
    true_weights: dict[str, float] | None = Field(description="Of a simulated ticker")
    unavailable: list[str] = Field(description="Factors left out of the fit")
    reasons: dict[str, str] = Field(description="Why each of them is")
    r2: float
    summary: str
    contributions: list[Contribution]
    chosen_table: FactorTable = Field("contributions", exclude=True)

    def table(self) -> Table:
        if self.chosen_table == "contributions":
            return tabulate(Contribution, self.contributions, ticker=self.ticker)
        columns = (self.weights, self.standard_errors, self.reasons)
        return Table(
            ["ticker", "factor", "weight", "standard_error", "unavailable"],
            (
                (self.ticker, name, *(column.get(name) for column in columns))
                for name in [*self.weights, *self.unavailable]
            ),
        )

    def remarks(self) -> Iterable[str]:
        return about(self.ticker, [self.summary])


class FactorRefreshQuery(Query):
    tickers: Symbols = Field([], description="Ask SEC only about these, as `A,B`; by default all")


class FactorRefresh(Report):
    """The result of a `factors` job. Keys are the economy's factors and companies' symbols."""

    fetched: list[str] = []
    failed: dict[str, str] = {}
    skipped: dict[str, str] = Field({}, description="What was not due, or has no figures")

    def table(self) -> Table:
        errors = dict.fromkeys(self.fetched) | self.failed
        return Table(["figures", "error"], errors.items())

    def remarks(self) -> Iterable[str]:
        return left_out([f"{name}: {reason}" for name, reason in self.skipped.items()])

    def has_failures(self) -> bool:
        return bool(self.failed)
