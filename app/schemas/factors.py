"""The price equation fitted to one ticker, and the job that fetches its outside figures."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from typing import Literal

from pydantic import BaseModel, Field

from app.schemas.advice import Advised, Said
from app.schemas.common import PeriodQuery, Query, Report, Symbols, Table, tabulate
from app.schemas.terminal import about, left_out

FactorTable = Literal["contributions", "weights"]
TERMS = ("macro", "micro", "technical", "noise")
_terms = attrgetter(*TERMS)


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
    supported: bool = Field(
        description="Each term's standard error is under the quarter's own swing, or half of it "
        "without `beats_chance`. If not, the data can't tell the terms apart"
    )
    macro_error: float = Field(description="Its standard error")
    micro_error: float
    technical_error: float


class FactorReport(Report, Advised):
    ticker: str
    currency: str | None
    start: date = Field(description="The first day on which every fitted factor is known")
    end: date = Field(description="The last such day")
    period_note: str | None = Field(description="Why that is less than the period asked for")
    split_note: str | None = Field(description="Says so if any quarter is not `supported`")
    observations: int
    weights: dict[str, float] = Field(description="Daily price change per unit of each factor")
    standard_errors: dict[str, float]
    true_weights: dict[str, float] | None = Field(description="Of a simulated ticker")
    unavailable: list[str] = Field(description="Factors left out of the fit")
    reasons: dict[str, Said] = Field(description="Why each of them is")
    r2: float
    beats_chance: bool = Field(description="The factors together pass a test at 5%")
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

    def terminal_table(self) -> Table:
        if self.chosen_table != "contributions":
            return self.table()
        rows = (
            [one.quarter, *(_terms(one) if one.supported else [None] * 4), one.price_change]
            for one in self.contributions
        )
        return Table(["quarter", *TERMS, "price_change"], rows)

    def remarks(self) -> Iterable[str]:
        period = f"fitted from {self.start} to {self.end}. {self.summary}"
        return about(self.ticker, [period, self.period_note, self.split_note])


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
