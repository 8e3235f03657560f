"""Prices, corporate actions and imports."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from app.schemas.advice import Advised, Said
from app.schemas.common import PeriodQuery, Query, Report, Table, WatchlistQuery, tabulate
from app.schemas.pages import BulkPage
from app.schemas.terminal import about, left_out
from app.schemas.tickers import SkippedLine, SkippedTicker

DateOrderOption = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, Field(description="Settles dates such as 01/02/2024")
]
EncodingOption = Annotated[
    str | None,
    Field(max_length=32, description="The text's encoding, such as cp1251; by default detected"),
]


class PriceQuery(PeriodQuery):
    total_return: bool = Field(
        False, description="Scale earlier prices as if each payout had been reinvested"
    )


class WatchlistPriceQuery(PriceQuery, WatchlistQuery):
    pass


class RemovePrices(PeriodQuery):
    start: date = Field(description="The first date, inclusive")
    end: date = Field(description="The last date, inclusive")


class RemovedPrices(Report):
    ticker: str
    removed: int
    bars: int = Field(description="How many are left")

    def table(self) -> Table:
        return tabulate(RemovedPrices, [self])


# A plain dict, because thousands of models would cost ten times as much to build.
class Price(TypedDict):
    date: date
    open: float | None
    high: float | None
    low: float | None
    close: float | None
    volume: int | None


class Prices(Report):
    ticker: str
    currency: str | None
    prices: list[Price]
    note: str | None = Field(None, description="Why total-return prices are null, if any are")

    def table(self) -> Table:
        rows = ((self.ticker, *price.values()) for price in self.prices)
        return Table(["ticker", *Price.__annotations__], rows)

    def terminal_table(self) -> Table:
        return self.table().only("date open high low close volume")

    def remarks(self) -> Iterable[str]:
        return filter(None, [self.note])


class WatchlistPrices(BulkPage):
    tickers: list[Prices]

    def table(self) -> Table:
        rows = (row for one in self.tickers for row in one.table().rows)
        return Table(["ticker", *Price.__annotations__], rows)

    def for_terminal(self) -> Self:
        last = [one.model_copy(update={"prices": one.prices[-1:]}) for one in self.tickers]
        return self.model_copy(update={"tickers": last})

    def remarks(self) -> Iterable[str]:
        return ["This is each ticker's last bar. format=csv gives them all."] * bool(self.tickers)


class CorporateAction(BaseModel):
    date: date
    kind: Literal["split", "dividend"]
    value: float = Field(
        description="New shares per old one, or all that a share was paid, adjusted for splits"
    )


class CorporateActions(Report):
    ticker: str
    currency: str | None
    actions: list[CorporateAction]

    def table(self) -> Table:
        return tabulate(CorporateAction, self.actions, ticker=self.ticker)


class ImportOptions(Query):
    replace: bool = Field(False, description="Overwrite stored closes that the file contradicts")
    skip_conflicts: bool = Field(
        False, description="Of many tickers, leave out those that conflict with stored prices"
    )
    screen: bool = Field(True, description="Hold back bad prints and mend unit flips")
    date_order: DateOrderOption = None
    decimal: Literal["point", "comma"] | None = Field(
        None, description="Settles numbers such as 1,234"
    )
    timezone: str | None = Field(
        None, max_length=64, description="The exchange's zone, for stamps that are instants"
    )
    encoding: EncodingOption = None
    currency: str | None = Field(
        None, pattern="^[A-Za-z]{3,5}$", description="The quoted unit, such as USD or GBp"
    )


class Imported(Report, Advised):
    ticker: str
    inserted: int
    updated: int
    skipped: list[SkippedLine]
    notes: list[Said] = Field(description="Adjustments made to the file's or the stored prices")

    def table(self) -> Table:
        return ImportReport(tickers=[self], skipped=[]).table()

    def remarks(self) -> Iterable[str]:
        return about(self.ticker, [*self.notes, *left_out(self.skipped)])


class ImportReport(Report):
    tickers: list[Imported]
    skipped: list[SkippedLine] = Field(description="Rows that belong to no imported ticker")
    conflicts: list[SkippedTicker] = Field([], description="What `skip_conflicts` left out")

    def table(self) -> Table:
        rows = [(one.ticker, one.inserted, one.updated, len(one.skipped)) for one in self.tickers]
        return Table(["ticker", "inserted", "updated", "skipped"], rows)

    def remarks(self) -> Iterable[str]:
        yield from left_out(self.skipped)
        for one in self.conflicts:
            yield f"{one.ticker} was skipped. {one.reason}"
        for imported in self.tickers:
            yield from imported.remarks()
