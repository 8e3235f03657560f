"""Principal components of one ticker's columns, and of the watchlist's returns."""

import math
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
        description="A portfolio, in shares of its value or in money: `AAPL:0.6,TLT:0.4`, or "
        "`0.6,0.4` in the order of `tickers`. Short positions are negative",
    )

    def portfolio(self) -> dict[str, float]:
        """The weights by symbol, scaled so that their sizes sum to one."""
        if not self.weights:
            return {}
        names, _, numbers = zip(*(part.rpartition(":") for part in self.weights), strict=True)
        symbols = [parse_symbol(name) for name in names] if all(names) else self.tickers
        try:
            amounts = dict(zip(symbols, map(float, numbers), strict=True))
        except ValueError:
            amounts = {}
        gross = sum(map(abs, amounts.values()))
        if len(amounts) < len(numbers) or any(names) != all(names) or not 0 < gross < math.inf:
            raise BadInput(
                "weights needs one finite number for each holding, not all zero. "
                "Write weights=AAPL:0.6,TLT:0.4, or tickers=AAPL,TLT&weights=0.6,0.4."
            )
        return {symbol: amount / gross for symbol, amount in amounts.items()}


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
    portfolio_volatility: float | None = Field(
        description="The standard deviation of the daily or weekly log return of `weights`"
    )

    def table(self) -> Table:
        return self._table("ticker")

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
        return [*super().remarks(), *left_out(self.excluded)]
