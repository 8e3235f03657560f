"""Conflicts, rewritten history and wrong days."""

from playwright.sync_api import expect

from tests.generated import random_walk, scaled
from tests.standins.yahoo import Listing


def test_prices_are_corrected_from_the_page(lite, yahoo, visit):
    bars = random_walk(40)
    yahoo.listings["ACME"] = Listing(bars)
    lite.result("/tickers/ACME/refresh")
    tab = visit(lite)
    tab.expected_statuses = {409}
    tab.button("Import a file").click()
    tab.choose_file("two.csv", b"Date,ACME,BOLT\n2024-06-27,90,20\n2024-06-28,91,21\n")
    tab.button("Import").click()
    tab.sees("1 of the file's 2 tickers: ACME.")
    expect(tab.page.get_by_role("dialog")).not_to_contain_text("=true")
    tab.button("Import only the others").click()
    tab.sees("BOLT: 2 days added")
    tab.sees("1 ticker skipped")
    tab.button("Close").click()

    tab.page.goto(f"{lite.url}/#/ticker/BOLT/quarters")
    tab.sees("Change leaves out dividends")
    tab.page.goto(f"{lite.url}/#/ticker/ACME/quarters")
    yahoo.listings["ACME"] = Listing(scaled(bars, 0.5), splits={bars.date[-2]: 2})
    tab.button("Refresh ACME").click()
    tab.sees("ACME: 40 stored days rewritten.")

    tab.button("Remove wrong days").click()
    tab.field("First day").fill("2024-06-28")
    tab.sees("This removes 1 day: 28 Jun 2024 at")
    tab.button("Remove these days").click()
    tab.sees("Close of 27 Jun 2024")
    assert len(lite.closes("ACME")) == 39
