"""Report dates as the real yfinance reads them from the stand-in, and from SEC's filings."""

import asyncio
import json
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from app.providers.interface import Outage, RateLimited
from app.providers.report_times import Exchange
from app.providers.sec_reports import FilingColumns, reports_in
from app.providers.yahoo.provider import Yahoo
from app.services.context import wall_clock
from app.settings import Settings
from tests.providers.test_sec import ask
from tests.standins.macro import filing_columns, macro_server, quarterly_filings, submissions_path
from tests.standins.yahoo import Earnings
from tests.vendor_data import DATA, needs_vendor_data
from tickcone.errors import ProviderError

NEW_YORK = Exchange(ZoneInfo("America/New_York"), "XNYS")
TOKYO = Exchange(ZoneInfo("Asia/Tokyo"), "XTKS")
SYDNEY = Exchange(ZoneInfo("Australia/Sydney"), "XASX")
LONDON = Exchange(ZoneInfo("Europe/London"), "XLON")
KUWAIT = Exchange(ZoneInfo("Asia/Kuwait"), "24/5")


def plain(reports):
    return [(str(one.date), one.timing) for one in reports]


@pytest.fixture
def fetch(yahoo):
    def fetch_one(which, exchange=NEW_YORK, symbol="ACME", offline=False):
        settings = Settings(_env_file=None, offline=offline, yahoo_url=yahoo.url, yahoo_pause=0)
        provider = Yahoo(settings, wall_clock)
        return asyncio.run(getattr(provider, f"{which}_reports")(symbol, exchange))

    return fetch_one


@pytest.mark.parametrize(
    ("exchange", "moment", "day", "timing"),
    [
        (NEW_YORK, "2024-04-25T16:00-04:00", "2024-04-25", "after_close"),
        (NEW_YORK, "2024-01-25T15:00-05:00", "2024-01-25", "before_open"),
        (NEW_YORK, "2024-01-25T21:00-05:00", "2024-01-25", "after_close"),
        (NEW_YORK, "2024-07-03T14:00-04:00", "2024-07-03", "after_close"),  # a half day
        (NEW_YORK, "2024-04-25T00:00-04:00", "2024-04-25", None),
        (SYDNEY, "2024-08-27T08:00+10:00", "2024-08-27", "before_open"),
        (LONDON, "2024-07-30T17:00+01:00", "2024-07-30", "after_close"),
        (TOKYO, "2024-05-08T15:00+09:00", "2024-05-08", "after_close"),
        (TOKYO, "2024-05-08T00:00+09:00", "2024-05-08", None),
        (KUWAIT, "2024-05-08T14:00+03:00", "2024-05-08", None),
    ],
)
def test_days_and_timings_are_the_exchanges_own(fetch, yahoo, exchange, moment, day, timing):
    yahoo.earnings["ACME"] = Earnings([moment])
    assert plain(fetch("past", exchange)) == [(day, timing)]
    yahoo.earnings["ACME"] = Earnings(coming=[moment])
    assert plain(fetch("coming", exchange)) == [(day, timing)]


def test_an_hour_in_which_the_exchange_closes_tells_no_timing(fetch, yahoo):
    yahoo.earnings["ACME"] = Earnings(["2024-07-30T16:40+01:00"])
    assert plain(fetch("past", LONDON)) == [("2024-07-30", None)]


def test_midnight_in_utc_is_a_bare_date(fetch, yahoo):
    yahoo.earnings["ACME"] = Earnings(coming=["2024-07-30T00:00Z"])
    assert plain(fetch("coming")) == [("2024-07-30", None)]


def test_only_rows_with_a_result_have_happened(fetch, yahoo):
    yahoo.earnings["M&M.NS"] = Earnings(
        ["2024-01-25T07:00-05:00"], ["2024-04-25T07:00-04:00"], ["2024-07-25T07:00-04:00"]
    )
    assert plain(fetch("past", symbol="M&M.NS")) == [("2024-01-25", "before_open")]
    assert plain(fetch("coming", symbol="M&M.NS")) == [("2024-07-25", "before_open")]
    assert (fetch("past"), fetch("coming")) == ([], None)


def test_a_range_is_an_estimate_of_its_middle_trading_day(fetch, yahoo):
    yahoo.earnings["ACME"] = Earnings(coming=["2024-07-25T10:59Z", "2024-07-29T12:00Z"])
    (report,) = fetch("coming")
    assert (plain([report]), report.confirmed) == ([("2024-07-26", None)], False)


@pytest.mark.parametrize(("which", "kind"), [("past", "page"), ("coming", "calendar")])
def test_an_error_is_not_taken_for_a_lack_of_dates(fetch, yahoo, which, kind):
    with pytest.raises(ProviderError, match="OFFLINE"):
        fetch(which, offline=True)
    assert yahoo.date_requests == []
    for reply, error in (
        ((429, b"Too Many Requests"), RateLimited),
        ((503, b"<html>Will be right back</html>"), Outage),
        ((200, b"<table><tr><th>Other</th></tr><tr><td>1</td></tr></table>"), Outage),
    ):
        yahoo.date_faults[kind] = reply
        with pytest.raises(error):
            fetch(which)


@needs_vendor_data
def test_yahoos_recorded_calendars(fetch, yahoo):
    def coming(name, status=200):
        body = (DATA / "recorded" / f"yahoo_calendarEvents_{name}.json").read_bytes()
        yahoo.date_faults["calendar"] = status, body
        reports = fetch("coming")
        return reports and (*plain(reports)[0], reports[0].confirmed)

    assert coming("AAPL") == ("2025-05-01", None, False)
    assert coming("META") == ("2025-10-29", "after_close", True)
    assert coming("BTC-USD_error", 404) is None


def filed(*filings):
    return plain(reports_in(FilingColumns(**filing_columns(filings)).filings()))


def test_the_release_that_goes_with_the_accounts_is_the_report():
    filings = quarterly_filings([2023, 2024])
    days = [filing[1] for filing in filings[1::3]]
    assert filed(*filings) == [(day, "after_close") for day in days]
    # The newest quarter, before its accounts and before its results
    assert filed(*filings[:-1])[-1][0] == days[-1]
    assert filed(*filings[:-2])[-1][0] == days[-2]


@pytest.mark.parametrize(
    ("stamp", "other", "timing"),
    [
        ("16:30", "12:00", None),  # either 16:30 or 12:30
        ("16:30", "06:30", "after_close"),  # EDGAR is shut at 06:30 UTC
        ("16:30", "23:30", "before_open"),  # and at 23:30 in New York
        ("12:30", "12:00", "before_open"),  # either way
        ("20:30", "12:00", "after_close"),  # at 20:30 in New York it would be the next day's
    ],
)
def test_a_timing_is_given_only_where_the_stamps_zone_cant_change_it(stamp, other, timing):
    assert filed(
        ("8-K", "2024-04-23", "2024-04-23", "2.02,9.01", f"2024-04-23T{stamp}"),
        ("4", "2024-04-24", "", "", f"2024-04-24T{other}"),
        ("10-Q", "2024-04-29", "2024-03-31", "", "2024-04-29T12:00"),
    ) == [("2024-04-23", timing)]


def test_late_filings_and_accounts_without_a_release():
    assert filed(
        ("10-K", "2024-02-15", "2023-12-31", "", "2024-02-15T21:30"),  # Its release may be older.
        ("8-K", "2024-04-24", "2024-04-23", "2.02", "2024-04-24T01:30"),
        ("10-Q", "2024-04-29", "2024-03-31", "", "2024-04-29T12:00"),
        ("8-K", "2024-07-25", "2024-07-23", "2.02", "2024-07-25T12:00"),
        ("10-Q", "2024-07-29", "2024-06-30", "", "2024-07-29T12:00"),
        ("10-Q", "2024-11-05", "2024-09-30", "", "2024-11-05T21:30"),
    ) == [("2024-04-23", "after_close"), ("2024-07-23", None), ("2024-11-05", "after_close")]


def test_older_lists_are_read_for_the_whole_history_and_junk_is_a_failure():
    with macro_server() as server:
        server.serve_filings(1, quarterly_filings([2024]), quarterly_filings([2023]))
        for whole, count in ((True, 8), (False, 4)):
            assert len(ask(server, lambda sec, w=whole: sec.report_dates(1, whole=w))) == count
        uneven = filing_columns(quarterly_filings([2024])) | {"form": []}
        for junk in (b"<html>", json.dumps({"filings": {"recent": uneven}}).encode()):
            server.answers[submissions_path(1)] = junk
            with pytest.raises(ProviderError, match="no readable"):
                ask(server, lambda sec: sec.report_dates(1, whole=True))


@needs_vendor_data
def test_secs_recorded_filings():
    def recorded(symbol):
        body = json.loads((DATA / "recorded" / f"sec_submissions_{symbol}.json").read_bytes())
        return plain(reports_in(FilingColumns(**body["filings"]["recent"]).filings()))

    known = pd.read_csv(DATA / "reports.csv").query("ticker == 'TSLA' and date < '2023'")
    assert recorded("TSLA")[4:] == list(zip(known.date, known.timing, strict=True))
    assert recorded("ALZN")[-3:] == [
        (day, "after_close") for day in ("2025-07-22", "2025-09-10", "2025-12-09")
    ]
