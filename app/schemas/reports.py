"""The days on which companies report their results."""

from datetime import date

from pydantic import BaseModel, Field

from tickcone.prices.reports import Timing


class ReportDate(BaseModel):
    date: date
    timing: Timing | None = Field(description="After the close, a report moves the next day's bar")
    source: str = Field(description="A provider, `file`, or `rhythm` where the past dates imply it")
    confirmed: bool = Field(description="False for an estimate")

    def __str__(self) -> str:
        timing = {"before_open": ", before the open", "after_close": ", after the close", None: ""}
        return (
            f"{self.date}{timing[self.timing]} ({'confirmed' if self.confirmed else 'estimated'})"
        )
