"""Alerts."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from app.schemas.common import Body, PortfolioName, Report, Symbol, Table, WatchlistQuery, tabulate
from tickcone import limits
from tickcone.errors import BadInput
from tickcone.models.outlook import DEFAULT_DAYS

# Each is also the field that holds its number.
AlertKind = Literal["below", "above", "band", "report_within", "var_above"]
KINDS: tuple[AlertKind, ...] = get_args(AlertKind)
_BANDS = (50, 80, 90, 95)
_Price = Annotated[float, Field(ge=-1e15, le=1e15)]


def _on_one_line(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())


class AlertRequest(Body):
    """Give one of `below`, `above`, `band`, `report_within` and `var_above`."""

    ticker: Symbol | None = Field(None, description="For every kind but `var_above`")
    below: _Price | None = Field(None, description="A close below this, in the quoted unit")
    above: _Price | None = Field(None, description="A close above this, in the quoted unit")
    band: int | None = Field(None, description="A day's move outside its 50, 80, 90 or 95% range")
    report_within: int | None = Field(
        None, ge=0, le=90, description="A report that is at most this many calendar days away"
    )
    portfolio: PortfolioName | None = Field(None, description="In place of `ticker`")
    var_above: float | None = Field(
        None, gt=0, le=1e15, description="The portfolio's `var95` above this, in its currency"
    )
    days: int | None = Field(
        None,
        ge=1,
        le=limits.FORECAST_DAYS,
        description=f"The trading days that `var_above` is for; {DEFAULT_DAYS} if not given",
    )
    note: Annotated[str, Field(max_length=200), AfterValidator(_on_one_line)] | None = Field(
        None, description="Your own words, which the message repeats"
    )

    @property
    def kind(self) -> AlertKind:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @model_validator(mode="after")
    def _is_one_alert(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise BadInput(
                "Give exactly one of below=, above=, band=, report_within= and var_above=. "
                "For two conditions, set two alerts."
            )
        if self.kind == "var_above":
            if self.ticker or not self.portfolio:
                raise BadInput("var_above= goes with portfolio=, and with no ticker.")
            self.days = self.days or DEFAULT_DAYS
        elif not self.ticker or self.portfolio is not None or self.days:
            raise BadInput(f"{self.kind}= goes with a ticker, and without portfolio= or days=.")
        if self.band not in (None, *_BANDS):
            raise BadInput("band= is 50, 80, 90 or 95.")
        return self


class AlertQuery(WatchlistQuery):
    portfolio: PortfolioName | None = Field(None, description="Only this portfolio's")


class Alert(Report):
    id: int
    ticker: str | None
    portfolio: str | None
    kind: AlertKind
    below: float | None = Field(None, description="The level today, after any split")
    above: float | None = Field(None, description="The level today, after any split")
    band: int | None = None
    report_within: int | None = None
    var_above: float | None = None
    days: int | None
    asked: float = Field(description="The number as it was given")
    note: str | None
    armed: bool = Field(description="False while its condition holds; it re-arms when that ends")
    description: str
    status: str
    created_at: datetime
    fired_at: datetime | None
    last_message: str | None

    def table(self) -> Table:
        return tabulate(Alert, [self])

    def terminal_table(self) -> Table:
        return self.table().only("id description status")

    def remarks(self) -> Iterable[str]:
        return [self.last_message] if self.last_message else []


class Alerts(Report):
    alerts: list[Alert]
    destinations: int = Field(description="How many addresses `TICKCONE_NOTIFY` has")

    def table(self) -> Table:
        return tabulate(Alert, self.alerts)

    def terminal_table(self) -> Table:
        return self.table().only("id description armed fired_at note")

    def remarks(self) -> Iterable[str]:
        if not self.alerts:
            yield "There is no such alert yet. POST /alerts sets one."
        elif not self.destinations:
            yield "TICKCONE_NOTIFY is not set here. Without it, alerts show only in the briefing."
