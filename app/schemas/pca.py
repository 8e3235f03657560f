"""Principal components of one ticker's columns, and of the watchlist's returns."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from app.schemas.common import PeriodQuery, Report, Table, WatchlistQuery, split_commas
from app.schemas.regression import each_once
from app.schemas.terminal import PERCENT, RATIO, left_out
from app.schemas.tickers import SkippedTicker
from tickcone import limits
from tickcone.errors import BadInput
from tickcone.prices.symbols import parse_symbol
from tickcone.stats.weights import NO_WEIGHTS
from tickcone.stats.window import Frequency

Column = Literal["date", "open", "high", "low", "close", "volume"]
PcaTable = Literal["loadings", "scores"]


class _PcaQuery(PeriodQuery):
    components: int | None = Field(
        None,
        ge=1,
        le=limits.PCA_VARIABLES,
        description="By default 2 for a ticker and 3 for the watchlist, if there are so many",
    )
    table: PcaTable = Field("loadings", description="What `format=csv` gives")


class TickerPcaQuery(_PcaQuery):
    columns: Annotated[list[Column], BeforeValidator(split_commas), AfterValidator(each_once)] = (
        Field(list(get_args(Column)), description="The variables, as `date,open,volume`")
    )


class WatchlistPcaQuery(_PcaQuery, WatchlistQuery):
    frequency: Literal["auto", "daily", "weekly"] = Field(
        "auto", description="`auto` is weekly where the tickers close at different times"
    )
    weights: Annotated[list[str], BeforeValidator(split_commas)] = Field(
        [],
        description="A portfolio: `AAPL:0.6,TLT:0.4`, or `0.6,0.4` in the order of `tickers`. "
        "Fractions and percentages count as given, and amounts are divided by their net sum. "
        "Short positions are negative",
    )

    def holdings(self) -> dict[str, str]:
        """Each weight as it was written, by symbol."""
        if not self.weights:
            return {}
        names, _, numbers = zip(*(part.rpartition(":") for part in self.weights), strict=True)
        symbols = [parse_symbol(name) for name in names] if all(names) else self.tickers
        if len({*symbols}) != len(numbers) or any(names) != all(names):
            raise BadInput(NO_WEIGHTS)
        return dict(zip(symbols, numbers, strict=True))


class Component(BaseModel):
    eigenvalue: float
    explained: float = Field(description="Its share of the standardised variables' variance")
    cumulative: float
    risk_share: float | None = Field(description="Its share of the variance of `weights`")
    reading: str = Field(description="What its loadings say, in words")
    loadings: dict[str, float]
    scores: list[float] = Field(description="Its value on each of `dates`")


class _PcaReport(Report):
    variables: list[str]
    observations: int
    retained: float = Field(description="The share of the variance that these components keep")
    components: list[Component]
    dates: list[date]
    chosen_table: PcaTable = Field("loadings", exclude=True)

    def remarks(self) -> Iterable[str]:
        for number, component in enumerate(self.components, start=1):
            yield f"Component {number}: {component.reading}"

    def _table(self, variable: str) -> Table:
        numbered = list(enumerate(self.components, start=1))
        if self.chosen_table == "scores":
            scores = zip(self.dates, *(one.scores for one in self.components), strict=True)
            return Table(["date", *(f"component_{number}" for number, _ in numbered)], scores)
        shared = ["eigenvalue", "explained", "cumulative", "risk_share"]
        rows = (
            (name, number, loading, *(getattr(one, field) for field in shared))
            for number, one in numbered
            for name, loading in one.loadings.items()
        )
        return Table([variable, "component", "loading", *shared], rows)


class TickerPca(_PcaReport):
    ticker: str

    def table(self) -> Table:
        table = self._table("variable")
        return Table(["ticker", *table.columns], ((self.ticker, *row) for row in table.rows))

    def terminal_table(self) -> Table:
        if self.chosen_table == "scores":
            return self.table()
        return self.table().only(
            "component variable loading explained", loading=RATIO, explained=PERCENT
        )


class WatchlistPca(_PcaReport):
    frequency: Frequency
    excluded: list[SkippedTicker]
    weights: dict[str, float] | None = Field(description="As used: shares of the net value")
    portfolio_volatility: float | None = Field(
        description="The standard deviation of the daily or weekly log return of `weights`"
    )

    def table(self) -> Table:
        table, held = self._table("ticker"), self.weights
        if self.chosen_table == "scores":
            return table
        rows = ((*row, held and held.get(str(row[0]), 0.0)) for row in table.rows)
        return Table([*table.columns, "weight"], rows)

    def terminal_table(self) -> Table:
        if self.chosen_table == "scores":
            return self.table()
        return self.table().only(
            "component ticker loading explained risk_share",
            loading=RATIO,
            explained=PERCENT,
            risk_share=PERCENT,
        )

    def remarks(self) -> Iterable[str]:
        yield from super().remarks()
        if self.weights:
            held = ", ".join(f"{symbol} {weight:.1%}" for symbol, weight in self.weights.items())
            cash = 1 - sum(self.weights.values())
            yield (
                f"With {held}{f' and {cash:.1%} in cash' if abs(cash) > 5e-4 else ''}, the "
                f"{self.frequency} standard deviation is {self.portfolio_volatility:.2%}."
            )
        yield from left_out(self.excluded)
