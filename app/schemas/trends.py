"""Quarterly trends."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from app.schemas.common import Report, Table, tabulate
from app.schemas.terminal import PERCENT, RATIO


class Quarter(BaseModel):
    quarter: str = Field(examples=["2024Q1"])
    start: date = Field(description="The date of its first bar")
    end: date = Field(description="The date of its last bar")
    bars: int
    slope: float = Field(description="Price per calendar day")
    intercept: float = Field(description="The fitted price at the first bar")
    r2: float | None
    direction: Literal["rising", "falling", "flat"]
    change: float | None = Field(description="The return from the previous quarter's last close")
    total_return: float | None = Field(
        description="The same with payouts reinvested; null where those are not known"
    )
    beyond_noise: bool = Field(description="Steeper than 95% of random walks of its volatility")
    partial: bool = Field(description="The data doesn't span the quarter")


class TrendReport(Report):
    ticker: str
    currency: str | None
    quarters: list[Quarter]

    def table(self) -> Table:
        return tabulate(Quarter, self.quarters, ticker=self.ticker)

    def terminal_table(self) -> Table:
        columns = "quarter direction slope change r2 beyond_noise partial"
        return self.table().only(columns, change=PERCENT, r2=RATIO)
