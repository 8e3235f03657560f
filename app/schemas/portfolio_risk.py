"""A portfolio's risk, its replays of bad times, and its track record."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field, PrivateAttr

from app.schemas.common import Query, Table, tabulate
from app.schemas.forecasts import Point
from app.schemas.model_names import AUTO, ModelChoice, ModelName
from app.schemas.portfolios import Valued
from app.schemas.terminal import PERCENT, amount
from app.schemas.track_record import PublishedForecast, TrackRecord
from tickcone import limits
from tickcone.evaluation.scoring import Verdict
from tickcone.models.distribution import BANDS
from tickcone.models.outlook import DEFAULT_DAYS


class StressQuery(Query):
    days: int = Field(DEFAULT_DAYS, ge=1, le=limits.FORECAST_DAYS, description="Trading days")
    trades: str | None = Field(
        None,
        max_length=10_000,
        description="Trades to suppose, paid from cash, as `sell 10 AAPL, buy $500 KO`",
    )


class RiskQuery(StressQuery):
    model: ModelChoice = Field(AUTO, description="Any that is not fitted to single tickers")
    table: Literal["holdings", "points"] = Field("holdings", description="Which one CSV gives")


class Losses(BaseModel):
    """Positive amounts, by the last day. Zero where even a bad outcome is a gain."""

    var95: float = Field(description="The loss that is passed one time in twenty")
    var99: float = Field(description="One time in a hundred")
    es95: float = Field(description="The mean loss in the worst twentieth")


class HoldingRisk(BaseModel):
    ticker: str = Field(description="Or foreign cash, as `EUR cash`")
    quantity: float
    value: float
    weight: float | None = Field(description="Null where the net value is near or below zero")
    risk_share: float = Field(description="Of the variance, with its currency; negative if a hedge")
    var95_alone: float = Field(description="If nothing else were held")


class RiskEvidence(BaseModel):
    """Today's weights on up to 750 recent days that the model had not seen."""

    horizon: int
    summary: str
    verdict: Verdict
    baseline: str | None = Field(description="`historical` or `riskmetrics`: the better one there")
    loss_vs_baseline: float | None = Field(description="Pinball loss; below 1 beats the baseline")
    cover80: float | None
    cover95: float | None
    windows: int = Field(description="Forecasts graded; neighbours overlap")
    breaches: int | None = Field(description="How many of them lost more than `var95`")
    breach_rate: float | None
    breaches_fit: bool | None = Field(description="Whether luck explains its distance from 5%")


class PortfolioRisk(Losses, Valued):
    days: int
    model: ModelName = Field(description="What produced these numbers")
    diversification: float = Field(description="The sum of `var95_alone`, less `var95`")
    before_trades: Losses | None = Field(description="With `trades`: the losses without them")
    points: list[Point] = Field(description="The value's bands on each coming day")
    holdings: list[HoldingRisk]
    evidence: RiskEvidence
    _shows_points: bool = PrivateAttr(False)

    def showing(self, table: str) -> "PortfolioRisk":
        self._shows_points = table == "points"
        return self

    def table(self) -> Table:
        losses = {"as_of": self.as_of, "currency": self.currency, "days": self.days}
        losses |= {name: getattr(self, name) for name in Losses.model_fields}
        if not self._shows_points:
            return tabulate(HoldingRisk, self.holdings, portfolio=self.name, **losses)
        columns = ["date", "horizon", *BANDS, "volatility"]
        rows = ([self.name, *(getattr(one, name) for name in columns)] for one in self.points)
        return Table(["ticker", *columns], rows)

    def terminal_table(self) -> Table:
        if self._shows_points:
            return self.table().only("date lo95 lo80 median hi80 hi95")
        return self.table().only(
            "ticker quantity value weight risk_share var95_alone",
            quantity=",.10g",
            weight=PERCENT,
            risk_share=PERCENT,
        )

    def remarks(self) -> Iterable[str]:
        worth, *rest = super().remarks()
        yield worth
        if self.points:
            yield (
                f"By {self.points[-1].date} it may lose more than {amount(self.var95)} one time in "
                f"twenty ({amount(self.es95)} on average then), and more than {amount(self.var99)} "
                f"one time in a hundred. Diversification saves {amount(self.diversification)}."
            )
        if before := self.before_trades:
            yield (
                f"Without the trades, which are not saved, those losses are {amount(before.var95)} "
                f"({amount(before.es95)}) and {amount(before.var99)}."
            )
        yield f"Model {self.model}. {self.evidence.summary}"
        yield from rest


class Replay(BaseModel):
    name: str
    start: date
    end: date
    gain: float = Field(description="In money; a loss is negative")
    change: float | None = Field(description="As a share of today's value, if that is above zero")
    gains: dict[str, float] = Field(description="By holding")
    covered: float = Field(description="The share of the gross value that had prices throughout")
    estimated: list[str] = Field(description="The others, moved as they lately go with the rest")


class PortfolioStress(Valued):
    replays: list[Replay]

    def table(self) -> Table:
        rows = (
            (self.name, one.name, one.start, one.end, ticker, gain, ticker in one.estimated)
            for one in self.replays
            for ticker, gain in one.gains.items()
        )
        return Table(["portfolio", "name", "start", "end", "ticker", "gain", "estimated"], rows)

    def terminal_table(self) -> Table:
        return tabulate(Replay, self.replays).only(
            "name start end gain change covered", change=f"+{PERCENT}", covered=".0%"
        )

    def remarks(self) -> Iterable[str]:
        yield from super().remarks()
        if any(one.estimated for one in self.replays):
            yield "What had no prices then is not covered, and is estimated from the rest."


class PortfolioRecord(TrackRecord):
    """Its `ticker` is the portfolio's name, and `last_close` its value. Newest forecasts first."""

    forecasts: list[PublishedForecast]
