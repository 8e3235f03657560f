"""Forecasts and their evidence."""

from collections.abc import Iterable
from datetime import date

from pydantic import BaseModel, Field

from app.schemas.common import Query, Report, Table, WatchlistQuery
from app.schemas.model_names import AUTO, ModelChoice, ModelName, RuleName
from app.schemas.terminal import about, amount, left_out
from app.schemas.tickers import SkippedTicker
from tickcone import limits
from tickcone.evaluation.scoring import Verdict


class ForecastQuery(Query):
    days: int = Field(10, ge=1, le=limits.FORECAST_DAYS, description="Trading days ahead")
    model: ModelChoice = Field(
        AUTO, description="`auto` is the LSTM, unless it is clearly worse or can't be trained"
    )


class WatchlistForecastQuery(ForecastQuery, WatchlistQuery):
    pass


class Bands(BaseModel):
    """Prices. The close should end between lo80 and hi80 on 80% of days, and so on."""

    lo95: float
    lo90: float
    lo80: float
    lo50: float
    median: float
    hi50: float
    hi80: float
    hi90: float
    hi95: float


class _Step(BaseModel):
    date: date
    horizon: int


class Point(Bands, _Step):
    pass


class Scores(BaseModel):
    """On days that the model had not seen. Errors are the median's, in log returns."""

    horizon: int
    verdict: Verdict
    baseline: RuleName = Field(description="The one that did better there")
    mse: float | None
    mae: float | None
    mae_vs_last_price: float | None = Field(description="Below 1 beats repeating the last price")
    loss_vs_baseline: float | None = Field(description="Pinball loss; below 1 beats the baseline")
    cover80: float | None = Field(description="The share of outcomes inside the 80% band")
    cover95: float | None
    windows: int = Field(description="Forecasts graded; neighbours overlap")


class Evidence(Scores):
    summary: str


_TERMINAL_COLUMNS = "ticker date lo95 lo80 median hi80 hi95"


class Forecast(Report):
    ticker: str
    as_of: date
    last_close: float
    currency: str | None
    stale: bool
    model: ModelName = Field(description="What produced these numbers")
    model_id: int | None
    note: str | None = Field(description="Why `auto` did not serve the LSTM")
    points: list[Point]
    evidence: Evidence

    def table(self) -> Table:
        return _table([self])

    def terminal_table(self) -> Table:
        return self.table().only(_TERMINAL_COLUMNS)

    def remarks(self) -> Iterable[str]:
        unit = f" {self.currency}" if self.currency else ""
        close = f"closed at {amount(self.last_close)}{unit} on {self.as_of}"
        stale = ", which is out of date" if self.stale else ""
        basis = f"{close}{stale}; model {self.model}. {self.evidence.summary}"
        return about(self.ticker, [basis, self.note])


class Forecasts(Report):
    forecasts: list[Forecast]
    skipped: list[SkippedTicker]

    def table(self) -> Table:
        return _table(self.forecasts)

    def terminal_table(self) -> Table:
        return self.table().only(_TERMINAL_COLUMNS)

    def remarks(self) -> Iterable[str]:
        yield from left_out(self.skipped)
        for forecast in self.forecasts:
            yield from forecast.remarks()


def _table(forecasts: list[Forecast]) -> Table:
    context = ["as_of", "last_close", "currency", "stale", "model"]
    rows = (
        [
            forecast.ticker,
            *vars(point).values(),
            *(getattr(forecast, name) for name in context),
            forecast.evidence.verdict,
        ]
        for forecast in forecasts
        for point in forecast.points
    )
    return Table(["ticker", *Point.model_fields, *context, "verdict"], rows)
