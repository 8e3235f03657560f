"""The watchlist as one table that can be ranked."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from app.schemas.advice import Said
from app.schemas.common import Report, Table, WatchlistQuery
from app.schemas.terminal import PERCENT, left_out
from app.schemas.tickers import Ticker
from tickcone import limits
from tickcone.evaluation.scoring import Verdict

SORTED_BY = (
    "ticker",
    "last_close",
    "change",
    "three_months",
    "trend",
    "range",
    "volatility",
    "verdict",
    "next_report",
)
if TYPE_CHECKING:
    Order = str
else:
    Order = Literal[*SORTED_BY, *(f"-{column}" for column in SORTED_BY)]
Shown = Literal["all", "rose", "fell", "attention"]


class OverviewQuery(WatchlistQuery):
    sort: Order = Field(
        "ticker", description="A column, with `-` for the largest first. Missing values go last"
    )
    filter: str = Field("", max_length=200, description="Only symbols and names with this text")
    show: Shown = Field("all", description="By the last change; `attention` is stale or failed")
    offset: int = Field(0, ge=0, description="How many rows to pass over")
    limit: int = Field(limits.SYMBOLS, ge=1, le=limits.SYMBOLS, description="The most rows to give")


class Past(BaseModel):
    """The last three months, and the line through the newest quarter."""

    three_months: float | None = Field(
        description="The return over 13 weeks; null on a shorter history"
    )
    closes: list[float]
    quarter: str = Field(examples=["2024Q1"])
    trend: Literal["rising", "falling", "flat"] | None = Field(description="Null on a single bar")
    beyond_noise: bool = Field(description="Steeper than 95% of random walks of its volatility")
    steepness: float | None = Field(description="The slope a calendar day, over the last close")


class Outlook(BaseModel):
    """The tenth day of `GET /forecast`."""

    lo80: float
    hi80: float
    volatility: float = Field(description="The standard deviation of the log return")
    verdict: Verdict | Literal["baseline"] = Field(
        description="`baseline` if that is what gave the range, since it can't beat itself"
    )


class OverviewRow(Ticker):
    past: Past
    outlook: Outlook | None
    no_outlook: Said | None = Field(description="Why there is no forecast")


_OWN = ("ticker", "name", "stale", "last_error", "last_close", "currency", "last_date", "change")
_PAST = ("three_months", "quarter", "trend", "beyond_noise")
_RANGE = ("lo80", "hi80", "lo80_change", "hi80_change", "volatility", "verdict")


class Overview(Report):
    rows: list[OverviewRow]
    matching: int = Field(description="Tickers that pass `filter` and `show`, on all pages")
    total: int

    def table(self) -> Table:
        columns = [*_OWN, *_PAST, *_RANGE, "next_report", "report_confirmed", "no_outlook"]
        return Table(columns, map(_cells, self.rows))

    def terminal_table(self) -> Table:
        table = self.table().only(
            "ticker last_close change trend lo80_change hi80_change volatility",
            **dict.fromkeys(("change", "lo80", "hi80"), f"+{PERCENT}"),
            volatility=PERCENT,
        )
        short = ["ticker", "close", "change", "trend", "lo80", "hi80", "volatility", "report"]
        reports = (row.next_report and row.next_report.in_brief() for row in self.rows)
        rows = ([*cells, report] for cells, report in zip(table.rows, reports, strict=True))
        return table._replace(columns=short, rows=rows)

    def remarks(self) -> Iterable[str]:
        if any(row.outlook for row in self.rows):
            yield (
                "Ten trading days on, four closes in five should have changed by between lo80 and "
                "hi80. Volatility is the usual size of that change. A report with ? is an estimate."
            )
        if stale := [row.ticker for row in self.rows if row.stale]:
            yield f"These prices are out of date: {', '.join(stale)}."
        yield from left_out([row.no_outlook for row in self.rows if row.no_outlook])


def _cells(row: OverviewRow) -> list[object]:
    ahead: list[object] = [None] * len(_RANGE)
    if outlook := row.outlook:
        ends = [outlook.lo80, outlook.hi80]
        changes = [end / row.last_close - 1 for end in ends]
        ahead = [*ends, *changes, outlook.volatility, outlook.verdict]
    report: tuple[date | None, bool | None] = (None, None)
    if row.next_report:
        report = (row.next_report.date, row.next_report.confirmed)
    return [*attrgetter(*_OWN)(row), *attrgetter(*_PAST)(row.past), *ahead, *report, row.no_outlook]
