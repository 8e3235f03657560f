"""The days on which a company made its results public, read from its list of SEC filings."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from app.providers.report_times import Exchange, report_at
from tickcone.prices.exchanges import NEW_YORK
from tickcone.prices.reports import QUARTER, Report, distinct_reports

SOURCE = "sec"
_EXCHANGE = Exchange(ZoneInfo("America/New_York"), NEW_YORK)
_ZONES = (_EXCHANGE.zone, UTC)
# EDGAR's hours. What a company sends after the cut-off is dated the next business day.
_OPENS, _CUT_OFF, _CLOSES = time(6), time(17, 35), time(22, 5)

_ACCOUNTS = ("10-Q", "10-K")
_RESULTS = "2.02"
RESULTS_ITEM_SINCE = date(2004, 8, 23)
_GO_WITH_RESULTS = {_RESULTS, "7.01", "9.01"}
_LATEST_NOTICE = timedelta(6)  # An 8-K is due within four business days.
_YEAR, _WEEK = timedelta(4 * QUARTER), timedelta(7)

_Blank = BeforeValidator(lambda cell: cell or None)


class Filing(NamedTuple):
    form: str
    filed: date
    about: date | None  # the period's end, or the day of an 8-K's earliest event
    items: list[str]
    accepted: list[datetime]  # each reading of its stamp that is possible


class FilingColumns(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    form: list[str]
    filing_date: list[date]
    report_date: list[Annotated[date | None, _Blank]]
    items: list[str | None]
    acceptance_date_time: list[Annotated[datetime | None, _Blank]]

    def filings(self) -> list[Filing]:
        """Stamps all end in Z, but some lists are in New York time. EDGAR's hours tell which."""
        rows = list(zip(self.form, self.filing_date, self.acceptance_date_time, strict=True))
        possible = [
            zone for zone in _ZONES if all(_is_possible(*row, zone) for row in rows)
        ] or _ZONES
        return [
            Filing(
                form,
                filed,
                about,
                (items or "").split(","),
                [
                    stamp.replace(tzinfo=zone)
                    for zone in possible
                    if stamp and _is_possible(form, filed, stamp, zone)
                ],
            )
            for (form, filed, stamp), about, items in zip(
                rows, self.report_date, self.items, strict=True
            )
        ]


def _is_possible(form: str, filed: date, stamp: datetime | None, zone: tzinfo) -> bool:
    has_cut_off = form in ("8-K", *_ACCOUNTS)
    # SEC's own notices come at any hour; insiders' forms (4) keep EDGAR's hours.
    if not stamp or not (has_cut_off or form == "4"):
        return True
    local = stamp.replace(tzinfo=zone).astimezone(_EXCHANGE.zone)
    latest = _CUT_OFF if has_cut_off and local.date() >= filed else _CLOSES
    return local.time() == time() or _OPENS <= local.time() <= latest


def reports_in(filings: Sequence[Filing]) -> list[Report]:
    """`filings` are all of a company's since some day."""
    in_order = sorted(filings, key=lambda filing: filing.filed)
    return distinct_reports([_report(filing) for filing in _announcements(in_order)])


def _announcements(filings: list[Filing]) -> Iterator[Filing]:
    """Item 2.02 also carries warnings and sales figures, which come before the report."""
    releases = [one for one in filings if one.form == "8-K" and _RESULTS in one.items]
    found, accounted_until = [], date.min
    for accounts in (one for one in filings if one.form in _ACCOUNTS):
        accounted_until = accounts.filed
        period_end = accounts.about or accounts.filed - timedelta(QUARTER // 2)
        if own := [one for one in releases if period_end < one.filed <= accounts.filed]:
            found.append(own[-1])
        # With no release before them, the accounts themselves were the news.
        elif period_end >= max(filings[0].filed, RESULTS_ITEM_SINCE):
            found.append(accounts)
    yield from found
    # Until the accounts follow, a release counts if the report came that week a year before.
    for release in (one for one in releases if one.filed > accounted_until):
        if any(abs(release.filed - one.filed - _YEAR) <= _WEEK for one in found):
            yield release


def _report(filing: Filing) -> Report:
    readings = {report_at(moment, _EXCHANGE, SOURCE) for moment in filing.accepted}
    day = min((one.date for one in readings), default=filing.filed)
    is_only_results = filing.form == "8-K" and set(filing.items) <= _GO_WITH_RESULTS
    if is_only_results and filing.about and day - _LATEST_NOTICE <= filing.about < day:
        return Report(filing.about, None, True, SOURCE)  # It was filed days after the release.
    return readings.pop() if len(readings) == 1 else Report(day, None, True, SOURCE)
