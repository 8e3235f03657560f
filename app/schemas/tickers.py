"""The watchlist."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from typing import Literal

from pydantic import Field

from app.schemas.advice import Advised, Said
from app.schemas.common import Body, Query, Report, Symbols, Table
from app.schemas.outages import ProviderOutage
from app.schemas.reports import ReportDate
from app.schemas.terminal import PERCENT, about, left_out
from tickcone.advice import joined

# A provider's name, or one of the two below. It says where the bars came from; whether a ticker
# counts as simulated is decided by `is_simulated` alone.
Source = str
FROM_FILE = "file"
FROM_EQUATION = "simulated"
_ERRORS_NAMED = 10


class Ticker(Report, Advised):
    ticker: str
    name: str | None
    currency: str | None = Field(
        description="The quoted unit; GBp, ZAc and ILA are hundredths, KWF thousandths"
    )
    source: Source
    calendar: str = Field(description="The exchange's code, or 24/5, 24/7 or SUN-THU")
    bars: int
    first_date: date
    last_date: date
    last_close: float
    change: float | None = Field(description="The return of the last bar")
    stale: bool = Field(description="A trading day that closed over a day ago has no bar")
    last_error: Said | None = Field(description="What went wrong in the latest refresh")
    provider: str | None = Field(description="The title of the provider that refreshes it")
    simulated: bool = Field(
        description="Its symbol starts with `SIM-`: it is kept apart from real ones"
    )
    next_report: ReportDate | None = Field(description="Null where no report dates are known")

    def table(self) -> Table:
        return Watchlist(tickers=[self]).table()

    def terminal_table(self) -> Table:
        return self.table().only("ticker bars first_date last_date last_close currency")

    def remarks(self) -> Iterable[str]:
        report = f"The next report is on {self.next_report}." if self.next_report else None
        return about(self.ticker, [report, self.last_error])


class Watchlist(Report):
    tickers: list[Ticker]

    def table(self) -> Table:
        # The first two follow from `source` and `ticker`.
        apart = ("provider", "simulated", "next_report")
        columns = [name for name in Ticker.model_fields if name not in apart]
        plain, of_report = attrgetter(*columns), attrgetter("date", "confirmed", "timing", "source")
        rows = (
            (*plain(one), *(of_report(one.next_report) if one.next_report else [None] * 4))
            for one in self.tickers
        )
        later = ["next_report", "report_confirmed", "report_timing", "report_source"]
        return Table([*columns, *later], rows)

    def terminal_table(self) -> Table:
        columns = "ticker source last_date last_close currency change stale"  # within 80 columns
        table = self.table().only(columns, change=PERCENT)
        reports = (one.next_report and one.next_report.in_brief() for one in self.tickers)
        rows = ([*row, report] for row, report in zip(table.rows, reports, strict=True))
        return table._replace(columns=[*table.columns, "report"], rows=rows)

    def remarks(self) -> Iterable[str]:
        if any(one.next_report and not one.next_report.confirmed for one in self.tickers):
            yield "A report with ? is an estimate."


class SkippedTicker(Advised):
    ticker: str
    reason: Said

    def __str__(self) -> str:
        return f"{self.ticker}: {self.reason}"


class SkippedLine(Advised):
    line: int
    reason: Said

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


class SymbolList(Body):
    symbols: Symbols = Field(min_length=1, examples=[["AAPL", "BTC-USD"]])


class RemovalQuery(Query):
    purge: bool = Field(False, description="Also erase its track record, which can't be rebuilt")


class RefreshQuery(Query):
    replace: bool = Field(False, description="Download everything, and let it overrule stored bars")
    screen: bool = Field(True, description="Hold back bad prints and mend unit flips")
    source: str | None = Field(
        None, description="Move it to this provider, if the prices agree. GET /health names them"
    )


class HeldBar(Advised):
    date: date
    reason: Said

    def __str__(self) -> str:
        return f"{self.date}: {self.reason}"


class RefreshOutcome(Advised):
    ticker: str
    state: Literal["succeeded", "failed", "skipped"] = "succeeded"
    error: Said | None = None
    inserted: int = 0
    updated: int = 0
    reloaded: bool = Field(False, description="The stored history was downloaded anew")
    held: list[HeldBar] = []
    notes: list[Said] = []


class RefreshReport(Report):
    tickers: list[RefreshOutcome]
    skipped: list[SkippedLine] = []
    outages: list[ProviderOutage] = Field(
        [], description="The providers that were given up on. Their tickers are `skipped`"
    )

    def table(self) -> Table:
        rows = [
            (one.ticker, one.state, one.inserted, one.updated, len(one.held), one.error)
            for one in self.tickers
        ]
        return Table(["ticker", "state", "inserted", "updated", "held", "error"], rows)

    def remarks(self) -> Iterable[str]:
        yield from (outage.text for outage in self.outages)
        yield from left_out(self.skipped)
        for one in self.tickers:
            yield from about(one.ticker, [*one.notes, *left_out(one.held)])

    def with_new_bars(self) -> list[str]:
        return [one.ticker for one in self.tickers if one.inserted]

    def has_failures(self) -> bool:
        return bool(self.outages) or any(one.state == "failed" for one in self.tickers)

    def why_nothing_came(self) -> str | None:
        """None unless there were downloads to make, and none of them worked."""
        if any(one.state == "succeeded" for one in self.tickers):
            return None
        if not (self.outages or (self.tickers and all(one.error for one in self.tickers))):
            return None
        errors = list(dict.fromkeys(one.error for one in self.tickers if one.error))
        return joined(*(outage.text for outage in self.outages), *errors[:_ERRORS_NAMED])
