"""The briefing."""

from collections.abc import Iterable
from datetime import date
from typing import Self

from pydantic import Field, model_validator

from app.schemas.advice import Advised, Said
from app.schemas.common import Report, Table, WatchlistQuery, tabulate
from tickcone.errors import BadInput
from tickcone.news.wording import Kind


class BriefingQuery(WatchlistQuery):
    since: date | None = Field(
        None, description="All that happened after that day; by default on the last trading day"
    )
    cursor: int | None = Field(
        None, ge=0, lt=2**63, description="An earlier answer's: all that was stored after it"
    )
    minor: bool | None = Field(
        None,
        description="Also tell of changed swings and turned trends; by default only for the last "
        "trading day",
    )

    @property
    def shows_minor(self) -> bool:
        return (not self.since and self.cursor is None) if self.minor is None else self.minor

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.since and self.cursor is not None:
            raise BadInput("Give since= or cursor=, and not both.")
        return self


class Item(Advised):
    ticker: str | None = Field(description="Null if it is about a portfolio, or all tickers")
    kind: Kind
    date: date
    text: Said
    portfolio: str | None = None


class Briefing(Report):
    as_of: date | None = Field(description="The day of the newest close")
    summary: str
    items: list[Item]
    since: date | None = None
    cursor: int = Field(description="Send it next time, to miss nothing and repeat nothing")
    left_out: int = Field(0, description="The items beyond 10,000 of one kind")

    def table(self) -> Table:
        return tabulate(Item, self.items)

    def terminal_table(self) -> Table:
        return self.table().only("kind text")

    def remarks(self) -> Iterable[str]:
        yield self.summary
        if self.left_out:
            yield f"{self.left_out:,} lesser items were left out. Ask for fewer days or tickers."
