"""Saved portfolios."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from app.schemas.advice import Advised, Said
from app.schemas.common import Body, Query, Report, Symbol, Table, tabulate
from app.schemas.terminal import PERCENT, amount, left_out
from tickcone.files.holdings.results import check_holding_count
from tickcone.files.results import Decimal
from tickcone.portfolio.rates import parse_currency
from tickcone.portfolio.sizing import LARGEST_SIZE

Currency = Annotated[str, AfterValidator(parse_currency), Field(examples=["USD"])]
Size = Annotated[float, Field(ge=-LARGEST_SIZE, le=LARGEST_SIZE)]
_MOST_CURRENCIES = 100


def _within_limit(holdings: object) -> object:
    """Before each is checked, so that the refusal is quick."""
    if isinstance(holdings, list):
        check_holding_count(len(holdings))
    return holdings


class GivenHolding(Body):
    ticker: Symbol
    quantity: Size = Field(description="Negative for a short. Rows of one ticker are added up")


class PortfolioRequest(Body):
    currency: Currency = Field("USD", description="The base currency, which values are in")
    holdings: Annotated[list[GivenHolding], BeforeValidator(_within_limit)]
    cash: dict[Currency, Size] = Field(
        {}, max_length=_MOST_CURRENCIES, description="By currency; negative if borrowed"
    )


class HoldingsOptions(Query):
    currency: Currency | None = Field(
        None, description="The base currency; by default the saved one, or else the file's"
    )
    value: float | None = Field(
        None, gt=0, le=LARGEST_SIZE, description="What percentages are of; by default 10,000"
    )
    keep_uncovered: bool = Field(
        False, description="Keep the options, bonds and the like that the portfolio lists now"
    )
    decimal: Decimal | None = Field(None, description="For numbers that could be read either way")
    encoding: str | None = Field(None, description="Such as cp1252; by default it is detected")


class PortfolioRemoval(Query):
    purge: bool = Field(False, description="Also erase its track record, which otherwise stays")


class Holding(BaseModel):
    ticker: str
    quantity: float | None = Field(description="Null while an amount waits for a price")
    value: float | None = Field(description="In the base currency; null without a price or rate")
    weight: float | None = Field(description="Null too where the net value is near or below zero")
    last_close: float | None = None
    currency: str | None = Field(None, description="The unit of `last_close`; GBp is pence")
    last_date: date | None = None


class Excluded(BaseModel):
    """What is in no figure."""

    ticker: str
    kind: str = Field(description="`unpriced`, or what has no prices: `option`, `bond` and so on")
    reason: str
    value: float | None = Field(description="In the base currency, as the file stated it")
    share: float | None = Field(description="Of the whole value, with all that is excluded")

    def __str__(self) -> str:
        share = "" if self.share is None else f" ({self.share:.1%} of the value)"
        return f"{self.ticker}{share}: {self.reason}"


class Valued(Report, Advised):
    name: str
    currency: str
    as_of: date | None = Field(description="The day of the newest price")
    value: float = Field(description="Of all that can be valued, with the cash")
    stale: bool = Field(description="Whether even the newest price is out of date")
    excluded: list[Excluded]
    notes: list[Said]

    def remarks(self) -> Iterable[str]:
        when = f" on {self.as_of}{', which is out of date' * self.stale}" if self.as_of else ""
        yield f"{self.name} is worth {amount(self.value)} {self.currency}{when}."
        yield from self.notes
        yield from left_out(self.excluded)


class Portfolio(Valued):
    holdings: list[Holding]
    cash: dict[str, float]
    cash_values: dict[str, float] = Field(description="The same in the base currency, given a rate")
    change: float | None = Field(description="What these holdings gained on the last day")
    saved_at: datetime
    job: int | None = Field(None, description="After a save, the job that fetches missing prices")

    def table(self) -> Table:
        cash = [
            Holding(
                ticker=f"{unit} cash",
                quantity=size,
                value=self.cash_values.get(unit),
                weight=None,
                currency=unit,
            )
            for unit, size in self.cash.items()
        ]
        return tabulate(Holding, [*self.holdings, *cash], portfolio=self.name)

    def terminal_table(self) -> Table:
        return self.table().only(
            "ticker quantity last_close currency value weight", quantity=",.10g", weight=PERCENT
        )


class Portfolios(Report):
    portfolios: list[Portfolio]

    def table(self) -> Table:
        rows = (row for portfolio in self.portfolios for row in portfolio.table().rows)
        return Table(["portfolio", *Holding.model_fields], rows)

    def terminal_table(self) -> Table:
        rows = [
            (one.name, len(one.holdings), one.value, one.change, one.currency, one.as_of)
            for one in self.portfolios
        ]
        return Table(["name", "holdings", "value", "change", "currency", "as_of"], rows)

    def remarks(self) -> Iterable[str]:
        if not self.portfolios:
            yield "There is no portfolio yet. POST /portfolios/{name}/holdings saves one."
        for one in (one for one in self.portfolios if one.excluded):
            yield f"{one.name}: {len(one.excluded)} of its holdings are not in its value."
