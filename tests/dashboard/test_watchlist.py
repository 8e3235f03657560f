import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.generated import as_csv, bars_of, random_walk, scaled
from tests.service import ok
from tests.standins.yahoo import Listing


def symbols_shown(tab):
    return tab.panel("Your tickers").locator("tbody th a")


def test_a_long_watchlist_is_paged_sorted_and_filtered_and_the_address_remembers(idle, visit):
    rows = [f"2024-06-27,T{n:02},100\n2024-06-28,T{n:02},{100 + n / 10}\n" for n in range(70)]
    ok(idle.post("/prices", content="Date,Ticker,Close\n" + "".join(rows)))
    tab = visit(idle)
    tab.settle()
    expect(symbols_shown(tab)).to_have_text([f"T{n:02}" for n in range(30)])
    queries = [parse_qs(urlsplit(url).query) for url in tab.requests if "/overview" in url]
    assert {query["limit"][0] for query in queries} == {"30"}

    tab.button("Change").press("Enter")
    expect(tab.button("Change")).to_be_focused()
    tab.button("Next").press("Enter")
    tab.page.reload()
    expect(symbols_shown(tab)).to_have_text([f"T{n:02}" for n in range(39, 9, -1)])

    tab.field("Filter").fill("t0")
    expect(symbols_shown(tab)).to_have_text([f"T{n:02}" for n in range(9, -1, -1)])


def test_prices_keep_their_unit_and_their_digits(idle, visit):
    idle.upload("VOD.L", bars_of([71.5, 72.34]), currency="GBp")
    idle.upload("TINY", bars_of([0.00001234, 0.00001201]))
    idle.upload("HUGE", bars_of([100_000, 101_234.5]))
    tab = visit(idle)
    expect(tab.row("VOD.L")).to_contain_text("72.34 pence")
    expect(tab.row("TINY")).to_contain_text(re.compile("0.00001201.*▼ −2.67%"))
    expect(tab.row("HUGE")).to_contain_text(re.compile(r"101,234.50.*▲ \+1.23%"))


def test_removal_asks_first(idle, visit):
    idle.upload("M&M.NS", random_walk(5))
    tab = visit(idle)
    tab.settle()
    tab.button("Remove M&M.NS").click()
    tab.page.keyboard.press("Escape")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    assert idle.read("/tickers")["tickers"]

    tab.button("Remove M&M.NS").click()
    tab.field("Also erase its track record").check()
    tab.button("Remove").click()
    tab.sees("Nothing is tracked yet")
    assert f"{idle.url}/tickers/M%26M.NS?purge=true" in tab.requests


def test_a_list_reports_the_symbols_that_failed(lite, yahoo, visit):
    yahoo.listings["ACME"] = Listing(random_walk(20))
    tab = visit(lite)
    tab.button("Import a file").click()
    tab.choose_file("list.txt", b"ACME\nNOPE\n")
    tab.field("It holds").select_option("list")
    tab.button("Import").click()
    expect(tab.page.locator("#notices")).to_contain_text(
        re.compile("ACME: 20 new days.*1 symbol failed.*NOPE")
    )


def test_a_file_that_contradicts_stored_prices_replaces_them_only_on_request(idle, visit):
    bars = random_walk(40)
    idle.upload("ACME", bars)
    tab = visit(idle)
    tab.expected_statuses = {409}
    tab.button("Import a file").click()
    tab.choose_file("ACME.csv", as_csv(scaled(bars, 2)))
    tab.button("Import").click()
    expect(tab.button("Replace the stored prices")).to_be_visible()
    assert idle.closes("ACME") == bars.close.tolist()

    tab.button("Replace the stored prices").click()
    tab.sees("0 days added, 40 updated")
    assert idle.closes("ACME") == pytest.approx(bars.close * 2)


def test_a_dropped_file_leads_the_user_to_settle_what_it_leaves_open(idle, visit):
    tab = visit(idle)
    tab.expected_statuses = {422}
    tab.sees("Nothing is tracked yet")
    dropped = tab.page.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "prices.csv"));
            return transfer;
        }""",
        "Date,Close\n02/04/2024,10\nnonsense,11\n",
    )
    tab.page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    tab.button("Import").click()
    tab.button("Read the day first").click()
    expect(tab.field("Order of dates")).to_have_value("dmy")
    expect(tab.field("Ticker")).to_be_focused()
    tab.field("Ticker").fill("ACME")
    tab.button("Import").click()

    expect(tab.page.get_by_role("dialog")).to_contain_text(re.compile("1 row skipped.*Line 3"))
    assert idle.read("/tickers/ACME")["last_date"] == "2024-04-02"


def test_a_panel_fails_by_itself_and_trying_again_mends_every_panel(idle, visit):
    idle.upload("ACME", random_walk(5))
    tab = visit(idle)
    tab.settle()
    tab.expected_statuses = {503}
    away = {"status": 503, "json": {"detail": "The database is away."}}
    tab.page.route("**/briefing", lambda route: route.fulfill(**away), times=1)
    tab.page.reload()
    expect(tab.panel("Briefing")).to_contain_text("The database is away.")
    expect(tab.row("ACME")).to_be_visible()

    calls = re.compile(r"/(briefing|overview)(\?|$)")
    tab.page.route(calls, lambda route: route.fulfill(**away))
    tab.page.reload()
    expect(tab.button("Try again")).to_have_count(2)
    tab.page.unroute(calls)
    tab.button("Try again").last.click()
    expect(tab.row("ACME")).to_be_visible()
    expect(tab.panel("Briefing")).to_contain_text("The latest close is from 28 Jun 2024")
