"""Importing, removing and fetching report dates."""

from collections.abc import Iterable

from pydantic import BaseModel, Field

from app.schemas.common import Query, Report, Symbols, Table, tabulate
from app.schemas.prices import DateOrderOption, EncodingOption
from app.schemas.terminal import left_out
from app.schemas.tickers import SkippedLine
from tickcone.prices.reports import SAME_REPORT


class ReportImportOptions(Query):
    date_order: DateOrderOption = None
    encoding: EncodingOption = None


class ImportedReports(BaseModel):
    ticker: str
    reports: int = Field(description="How many the file gives")
    added: int = Field(description="Those of them that were not stored just so")
    replaced: int = Field(description="Stored dates that gave way")
    repeated: int = Field(description=f"Rows within {SAME_REPORT} days of another, which stays")


class ReportImport(Report):
    tickers: list[ImportedReports]
    unknown: list[str] = Field(description="Tickers that were skipped, as they are not tracked")
    skipped: list[SkippedLine] = Field(description="Rows that can't be read")

    def table(self) -> Table:
        return tabulate(ImportedReports, self.tickers)

    def remarks(self) -> Iterable[str]:
        yield from left_out([f"{symbol}: It is not tracked." for symbol in self.unknown])
        yield from left_out(self.skipped)


class RemovedReports(Report):
    ticker: str
    removed: int

    def table(self) -> Table:
        return tabulate(RemovedReports, [self])


class ReportRefreshQuery(Query):
    tickers: Symbols = Field(
        [], description="Only these, as `A,B`, with their whole history; by default what is due"
    )


class FetchedReports(BaseModel):
    ticker: str
    source: str
    error: str | None = None


class ReportRefresh(Report):
    """The result of a `reports` job, and part of a night's."""

    tickers: list[FetchedReports] = Field([], description="Each source that was asked about each")
    changed: list[str] = Field([], description="The tickers whose dates changed")
    stopped: list[str] = Field([], description="Why a source was not asked about the rest")
    notes: list[str] = []

    def table(self) -> Table:
        changed = set(self.changed)
        rows = ((one.ticker, one.source, one.ticker in changed, one.error) for one in self.tickers)
        return Table(["ticker", "source", "changed", "error"], rows)

    def remarks(self) -> Iterable[str]:
        yield from self.stopped
        yield from left_out(self.notes)
        if not (self.tickers or self.stopped or self.notes):
            yield (
                "There was nothing to ask. Only companies report, and those from files need "
                "TICKCONE_SEC_CONTACT."
            )

    def has_failures(self) -> bool:
        return bool(self.stopped) or any(one.error for one in self.tickers)
