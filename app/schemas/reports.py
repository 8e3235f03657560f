"""The days on which companies report their results."""

from collections.abc import Iterable
from datetime import date

from pydantic import BaseModel, Field

from app.schemas.common import Report, Table, tabulate
from tickcone.prices.reports import Timing


class ReportDate(BaseModel):
    date: date
    timing: Timing | None = Field(description="After the close, a report moves the next day's bar")
    source: str = Field(description="A provider, `file`, or `rhythm` where the past dates imply it")
    confirmed: bool = Field(description="False for an estimate")

    def in_brief(self) -> str:
        return f"{self.date}{'' if self.confirmed else '?'}"

    def __str__(self) -> str:
        timing = {"before_open": ", before the open", "after_close": ", after the close", None: ""}
        return (
            f"{self.date}{timing[self.timing]} ({'confirmed' if self.confirmed else 'estimated'})"
        )


class ReportDates(Report):
    ticker: str
    reports: list[ReportDate]

    def table(self) -> Table:
        return tabulate(ReportDate, self.reports, ticker=self.ticker)

    def remarks(self) -> Iterable[str]:
        if not self.reports:
            yield "No dates are stored for that period. POST /reports takes a file of them."
