from playwright.sync_api import expect

from tests.generated import random_walk
from tests.standins.yahoo import Listing


def test_a_name_is_added_by_keyboard_and_the_sources_are_checked(lite, yahoo, visit):
    yahoo.listings["NESN.SW"] = Listing(random_walk(20), name="Nestlé <b>S.A.</b>")
    yahoo.listings["NSRGY"] = yahoo.listings["AAPL"] = Listing(random_walk(20), name="Nestlé ADR")
    tab = visit(lite)
    box, options = tab.field("Symbols to add"), tab.page.get_by_role("option")
    box.press_sequentially("AAPL, nestle")
    expect(options.first).to_contain_text("Nestlé <b>S.A.</b>")
    box.press("Escape")
    expect(options).to_have_count(0)
    box.press("Backspace")
    expect(options).to_have_count(3)
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        box.press(key)
    expect(box).to_have_attribute("aria-activedescendant", options.first.get_attribute("id"))
    box.press("Enter")
    expect(box).to_have_value("AAPL, NESN.SW")
    box.press("Enter")
    expect(tab.row("NESN.SW")).to_be_visible()

    tab.expected_statuses, yahoo.search.fault = {502}, (429, b"")
    box.fill("roche")
    tab.sees("No suggestions: Yahoo is limiting requests")
    box.press("Escape")
    tab.button("Check the sources of data").click()
    for finding in ("Yahoo, prices: Works", "Yahoo, search: Failed", "figures: Not set up"):
        tab.sees(finding)
