"""Forecasts and their evidence."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from app.schemas.advice import Advised, Said
from app.schemas.common import Query, Report, Table, WatchlistQuery, split_commas
from app.schemas.model_names import AUTO, ModelChoice, ModelName, RuleName
from app.schemas.reports import ReportDate
from app.schemas.terminal import PERCENT, about, amount, left_out
from app.schemas.tickers import SkippedTicker
from tickcone import limits
from tickcone.evaluation.scoring import Verdict
from tickcone.models.distribution import BANDS
from tickcone.models.outlook import (
    DEFAULT_DAYS,
    HIGHEST_LEVEL,
    LOWEST_LEVEL,
    MOST_LEVELS,
    level_name,
    refuse_two_horizons,
)

Level = Annotated[float, Field(ge=LOWEST_LEVEL, le=HIGHEST_LEVEL)]


class HorizonQuery(Query):
    days: int | None = Field(
        None,
        ge=1,
        le=limits.FORECAST_DAYS,
        description=f"Trading days ahead; {DEFAULT_DAYS} by default",
    )
    until: date | None = Field(None, description="The last date, in place of `days`")
    model: ModelChoice = Field(
        AUTO, description="`auto` is the LSTM, unless it is clearly worse or can't be trained"
    )

    @model_validator(mode="after")
    def _one_horizon(self) -> Self:
        refuse_two_horizons(self.days, self.until)
        return self


class ForecastQuery(HorizonQuery):
    levels: Annotated[list[Level], BeforeValidator(split_commas)] = Field(
        [], max_length=MOST_LEVELS, description="Further quantiles to give, as `0.01,0.3`"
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
    volatility: float = Field(description="The standard deviation of the log return up to this day")
    quantiles: dict[str, float] = Field(
        {}, description="The price at each of `levels`", exclude_if=lambda prices: not prices
    )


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


class Basis(Report, Advised):
    """What a forecast starts from, and what its reader should know."""

    ticker: str
    as_of: date
    last_close: float
    currency: str | None
    stale: bool
    model: ModelName = Field(description="What produced these numbers")
    model_id: int | None
    note: Said | None = Field(
        description="Why `auto` did not serve the LSTM, and any recent days without a trade"
    )
    next_report: ReportDate | None = Field(description="Null where no report dates are known")
    report_note: Said = Field(description="Whether and how these numbers allow for reports")
    evidence: Evidence

    def remarks(self) -> Iterable[str]:
        unit = f" {self.currency}" if self.currency else ""
        close = f"closed at {amount(self.last_close)}{unit} on {self.as_of}"
        stale = ", which is out of date" if self.stale else ""
        basis = f"{close}{stale}; model {self.model}. {self.evidence.summary}"
        return about(self.ticker, [basis, self.report_note, self.note])


_SHOWN_BANDS = ("lo95", "lo80", "median", "hi80", "hi95")
_WATCHLIST_BANDS = ("lo80", "median", "hi80")  # With more, a row passes 80 columns.


class Forecast(Basis):
    points: list[Point]

    def table(self) -> Table:
        return _table([self])

    def terminal_table(self) -> Table:
        return self.table().only(
            " ".join(["ticker", "date", *_SHOWN_BANDS, *_level_columns([self])])
        )


class Forecasts(Report):
    forecasts: list[Forecast]
    skipped: list[SkippedTicker]

    def table(self) -> Table:
        return _table(self.forecasts)

    def terminal_table(self) -> Table:
        """One row a ticker: its last day, as changes from the last close."""
        rows = []
        for one in self.forecasts:
            end, report = one.points[-1], one.next_report
            prices = [*(getattr(end, name) for name in _WATCHLIST_BANDS), *end.quantiles.values()]
            changes = [price / one.last_close - 1 for price in prices]
            due = report and report.in_brief()
            rows.append([one.ticker, one.last_close, *changes, due, one.evidence.verdict])
        bands = [*_WATCHLIST_BANDS, *_level_columns(self.forecasts)]
        columns = ["ticker", "close", *bands, "report", "verdict"]
        return Table(columns, rows, dict.fromkeys(bands, f"+{PERCENT}"))

    def remarks(self) -> Iterable[str]:
        if ends := sorted({one.points[-1].date for one in self.forecasts}):
            when = f"{ends[0]}" if len(ends) == 1 else f"the last day, {ends[0]} to {ends[-1]}"
            yield (
                f"Changes from the last close by {when}. Four closes in five should land between "
                "lo80 and hi80. A report with ? is an estimate, and none means that no dates are "
                "known. The verdict is beside a simple baseline; name one ticker for its evidence."
            )
        if stale := [f"{one.ticker} ({one.as_of})" for one in self.forecasts if one.stale]:
            yield f"These start from prices that are out of date: {', '.join(stale)}."
        for forecast in self.forecasts:
            yield from about(forecast.ticker, [forecast.note])
        yield from left_out(self.skipped)


def _level_columns(forecasts: list[Forecast]) -> list[str]:
    return [level_name(float(level)) for one in forecasts[:1] for level in one.points[0].quantiles]


def _table(forecasts: list[Forecast]) -> Table:
    step, basis = ["date", "horizon", *BANDS], ["as_of", "last_close", "currency", "stale", "model"]
    of_step, of_basis = attrgetter(*step), attrgetter(*basis, "evidence.verdict")
    rows = (
        [
            one.ticker,
            *of_step(point),
            *of_basis(one),
            point.volatility,
            one.next_report and one.next_report.date,
            one.next_report and one.next_report.confirmed,
            *point.quantiles.values(),
        ]
        for one in forecasts
        for point in one.points
    )
    later = ["verdict", "volatility", "next_report", "report_confirmed", *_level_columns(forecasts)]
    return Table(["ticker", *step, *basis, *later], rows)
