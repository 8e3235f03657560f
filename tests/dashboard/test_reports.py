import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.generated import random_walk
from tests.service import ok
from tests.standins.yahoo import Earnings, Listing

PAST = "ticker,date,timing\nACME,2024-01-24,after_close\nACME,2024-04-24,after_close\n"


def stored(server):
    return [report["date"] for report in server.read("/tickers/ACME/reports")["reports"]]


def test_imported_dates_reach_the_forecast_the_chart_and_the_watchlist(idle, visit):
    idle.upload("ACME", random_walk(300))
    tab = visit(idle, "/#/ticker/ACME?days=30")
    tab.expected_statuses = {422}
    tab.sees("No date is known for the next report")
    assert "POST" not in tab.page.locator("main").inner_text()

    tab.button("Import report dates").first.click()
    rows = ["ACME,04/05/2024,", "ACME,08/07/2024,before_open", "NOPE,08/07/2024,", "ACME,<b>,"]
    tab.choose_file("dates.csv", "\n".join(["ticker,date,timing", *rows]).encode())
    tab.button("Import").click()
    tab.button("Read the day first").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text(
        re.compile("ACME: 2 dates, 2 new.*NOPE: It is not on the watchlist.*Line 5")
    )
    assert tab.page.locator("b").count() == 0
    tab.button("Close").click()

    tab.sees("Next report: 8 Jul 2024, before the open Confirmed The ranges widen then")
    tab.field("Model").select_option("ewma")
    tab.sees("Next report: 8 Jul 2024, before the open Confirmed This model doesn't allow for it")
    # The first fell on a Saturday.
    assert tab.traces("Daily prices")["Report"]["x"] == ["6 May 2024", "8 Jul 2024"]
    expect(tab.page.locator("plotly-chart .annotation")).to_have_text(
        "Next report, confirmed8 Jul 2024"
    )
    tab.link("Watchlist").click()
    expect(tab.row("ACME")).to_contain_text("8 Jul 2024confirmed")


def test_an_expected_report_is_called_an_estimate_within_the_horizon_or_past_it(lite, visit):
    lite.upload("ACME", random_walk(700))
    ok(lite.post("/reports", content=PAST))
    lite.result("/models")
    lite.settle()
    tab = visit(lite, "/#/ticker/ACME?model=lstm")
    tab.sees("Estimated We expect it from the past dates. It comes after this forecast ends.")
    label = tab.page.locator("plotly-chart .annotation")
    expect(label).to_have_text("Next report, estimated24 Jul 2024 →")

    tab.field("Or until").fill("2024-07-25")
    tab.sees("The ranges widen then.")
    expect(label).to_have_text("Next report, estimated24 Jul 2024")
    assert tab.traces("Daily prices")["Report"]["x"] == ["24 Apr 2024", "24 Jul 2024"]


def test_stored_dates_are_deleted_after_asking(idle, visit):
    idle.upload("ACME", random_walk(20))
    ok(idle.post("/reports", content=PAST + "ACME,2024-07-25,\n"))
    tab = visit(idle, "/#/ticker/ACME")
    tab.page.get_by_text("3 dates, up to 25 Jul 2024").click()
    tab.button("Delete 24 Apr 2024").click()
    tab.button("Delete").click()
    tab.sees("2 dates")
    assert stored(idle) == ["2024-01-24", "2024-07-25"]

    tab.button("Delete all").click()
    tab.button("Delete").click()
    tab.sees("No report dates are known for ACME")
    assert stored(idle) == []


def test_dates_are_fetched_on_request_or_the_page_says_why_not(lite, yahoo, visit):
    lite.now = datetime(2024, 6, 29, tzinfo=UTC)
    yahoo.listings["ACME"] = Listing(random_walk(20))
    lite.result("/tickers/ACME/refresh")
    lite.upload("MINE", random_walk(20))
    lite.settle()
    yahoo.earnings["ACME"] = Earnings(["2024-04-25T21:30Z"], coming=["2024-07-25T21:30Z"])
    tab = visit(lite, "/#/ticker/ACME")
    tab.button("Fetch dates now").click()
    tab.sees("ACME: the report dates were updated")
    tab.sees("2 dates, up to 25 Jul 2024")

    tab.link("Watchlist").click()
    tab.link("MINE").click()
    tab.button("Fetch dates now").click()
    tab.sees("There is no source to ask")
