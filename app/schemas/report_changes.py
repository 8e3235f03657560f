"""Importing, removing and fetching report dates."""

from collections.abc import Iterable

from pydantic import BaseModel, Field

from app.schemas.common import Query, Report, Table, tabulate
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
