"""The morning briefing."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import BaseModel

from app.schemas.common import Report, Table, tabulate

# Most important first.
Kind = Literal["failed", "outside_band", "gap", "split", "volatility", "trend_flip", "stale"]


class Item(BaseModel):
    ticker: str
    kind: Kind
    date: date
    text: str


class Briefing(Report):
    as_of: date | None
    summary: str
    items: list[Item]

    def table(self) -> Table:
        return tabulate(Item, self.items)

    def terminal_table(self) -> Table:
        return self.table().only("ticker text")

    def remarks(self) -> Iterable[str]:
        return [self.summary]
