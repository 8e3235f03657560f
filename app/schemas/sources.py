"""Asking the providers themselves: a search by name, and a check of each."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from app.schemas.common import Query, Report, Table, tabulate


class SearchQuery(Query):
    q: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)] = (
        Field(description="A name, a symbol or an ISIN", examples=["nestle"])
    )


class SearchMatch(BaseModel):
    ticker: str
    name: str | None
    exchange: str | None
    type: str | None = Field(description="As the provider has it: Equity, ETF, Index and so on")


class SearchMatches(Report):
    matches: list[SearchMatch] = Field(description="The best first")

    def table(self) -> Table:
        return tabulate(SearchMatch, self.matches)

    def remarks(self) -> Iterable[str]:
        return [] if self.matches else ["Nothing matches. Try fewer words, or another spelling."]


class SourceCheck(BaseModel):
    source: str
    gives: str
    state: Literal["works", "failed", "not_set_up"]
    detail: str = Field(description="What came, or the cause and the remedy")
    seconds: float


class SourceChecks(Report):
    checks: list[SourceCheck]

    def table(self) -> Table:
        return tabulate(SourceCheck, self.checks)

    def terminal_table(self) -> Table:
        return self.table().only("source gives state detail")

    def has_failures(self) -> bool:
        return any(check.state == "failed" for check in self.checks)
