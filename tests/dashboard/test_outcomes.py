"""Nothing that the user asks for is dropped, and no message is a dead end."""

import re
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

import app.api
from tests.generated import as_csv, random_walk, scaled
from tests.service import until
from tests.standins.yahoo import Listing

SCRIPTS = Path(app.api.__file__).parent / "static/js"
API_TERMS = re.compile(r"(GET|POST) /|\b[a-z_]+=")
BARS = random_walk(40)


def tracked(server):
    return [one["ticker"] for one in server.read("/tickers")["tickers"]]


def test_no_script_reads_a_messages_words():
    message = r"\b(\w*(message|detail|error|reason|note|summary|status|advice|cause)|no_outlook)\b"
    searched = r"\??\.(includes|startsWith|endsWith|match\w*|replace\w*|search|indexOf|split)\("
    prose = r"""\(\s*["'`/]\^?\w+( \w+|=)"""
    reading = re.compile(
        rf"{message}{searched}|\.(test|exec)\([\w.]*{message}|{searched[:-2]}{prose}"
        rf"""|{message} [=!]== ["'`]\w+ """
    )
    caught = ['error.message.includes("x")', 'text.replace(/still training/, "")', "/x/.test(note)"]
    assert all(map(reading.search, caught))
    lines = [line for path in SCRIPTS.rglob("*.js") for line in path.read_text().splitlines()]
    assert [line for line in lines if reading.search(line)] == []


def test_the_watchlist_explains_every_word_follows_removals_and_offers_remedies(lite, yahoo, visit):
    for symbol in ("IBM", "JPM", "XOM"):
        yahoo.listings[symbol] = Listing(BARS)
    yahoo.listings["TSLA"] = Listing(BARS, name="Tesla, Inc.")
    yahoo.listings["KO"] = Listing(BARS, name="The Coca Cola Company")
    tab = visit(lite)
    tab.expected_statuses = {404}
    notices = tab.page.locator("#notices")

    def add(typed):
        tab.field("Symbols to add").fill(typed)
        tab.page.keyboard.press("Enter")

    add("APPL, MSFY, GOGL")
    typos = re.compile("3 symbols failed.*know APPL.*know MSFY.*know GOGL")
    expect(notices).to_contain_text(typos)
    tab.page.reload()
    expect(notices).to_contain_text(typos)
    tab.button("Dismiss").click()

    add("IBM Jpm XOM, Tesla, Coca Cola")
    expect(notices).to_contain_text(re.compile("IBM, JPM, XOM: 120 new days.*TESLA.*'Coca Cola'"))
    expect(notices).not_to_contain_text(API_TERMS)
    expect(tab.button("Add KO (The Coca Cola Company, Swiss)")).to_be_visible()
    tab.button("Add TSLA (Tesla, Inc., Swiss)").click()
    expect(tab.row("TSLA")).to_be_visible()
    tab.page.reload()
    expect(notices).to_contain_text("'Coca Cola'")
    expect(notices).not_to_contain_text("APPL")

    # A page that has yet to hear of a removal must not undo it.
    tab.settle()
    held = []
    tab.page.route("**/activity*", lambda route: held.append(route))
    lite.delete("/tickers/XOM")
    tab.button("Refresh XOM").click()
    tab.sees("XOM is no longer on the watchlist")
    tab.button("Refresh all").click()
    until(lambda: tab.page.wait_for_timeout(1) or held)
    tab.page.unroute("**/activity*")
    expect(notices).to_contain_text("IBM, JPM, TSLA: no new prices")
    expect(tab.row("XOM")).to_have_count(0)
    assert tracked(lite) == ["IBM", "JPM", "TSLA"]

    yahoo.listings["IBM"] = Listing(scaled(BARS, 100))
    tab.page.goto(f"{lite.url}/#/ticker/IBM/quarters")
    tab.page.get_by_role("button", name="Dismiss all").click()
    lite.job("/tickers/IBM/refresh")
    expect(notices).to_contain_text("Refreshing IBM failed")
    tab.page.locator("main").get_by_role("button", name="Accept the new prices").click()
    tab.button("Overwrite").click()
    expect(notices).to_contain_text("40 stored days rewritten")
    lite.delete("/tickers/IBM")
    tab.sees("IBM is not on the watchlist")


def test_outcomes_wait_for_the_reader_and_imports_keep_what_was_typed(start, visit):
    server = start(worker=False)
    server.upload("ACME", BARS)
    long = random_walk(100)
    nearly_the_date = (1e4 * long.date.astype(int) + 100 * long.close).round()  # slows a descent
    server.upload("LONG", replace(long, volume=nearly_the_date))
    tab = visit(server)
    tab.expected_statuses = {409, 422}
    notices, dialog = tab.page.locator("#notices"), tab.page.get_by_role("dialog")

    tab.button("Import a file").click()
    tab.choose_file("VOD.L.csv", as_csv(BARS))
    expect(tab.field("Ticker")).to_have_value("VOD.L")
    tab.choose_file("PRICES.csv", b"Date,Open\n2024-01-02,1\n")
    expect(tab.field("Ticker")).to_have_value("")
    tab.field("Ticker").fill("ACME")
    tab.button("Import").click()
    expect(dialog.get_by_role("alert")).to_be_visible()
    tab.choose_file("MSFT.csv", as_csv(scaled(BARS, 2)))
    expect(tab.field("Ticker")).to_have_value("ACME")

    def import_and_close():
        held = []
        tab.page.route("**/prices", lambda route: held.append(route), times=1)
        tab.button("Import").click()
        tab.button("Close").click()
        until(lambda: tab.page.wait_for_timeout(1) or held)
        held[0].continue_()

    import_and_close()
    expect(notices).to_contain_text(re.compile("MSFT.csv was not imported.*ACME closed at"))
    tab.button("Replace the stored prices").click()
    expect(dialog).to_contain_text("0 days added, 40 updated")

    spiked = replace(BARS, close=BARS.close.copy())
    spiked.close[20] *= 30
    tab.choose_file(
        "NEWCO.csv",
        b"Date,Close\n"
        + b"".join(
            f"{day},{close}\n".encode()
            for day, close in zip(spiked.date, spiked.close, strict=True)
        ),
    )
    expect(tab.field("Ticker")).to_have_value("NEWCO")
    tab.button("Import").click()
    expect(dialog).to_contain_text("bad print")
    expect(dialog).not_to_contain_text(API_TERMS)
    tab.button("Store it anyway").click()
    expect(dialog).to_contain_text("1 day added")

    tab.choose_file("mine.txt", b"AAPL\nKO\n")
    expect(tab.field("It holds")).to_have_value("list")
    tab.choose_file("held.csv", b"Symbol,Shares\nAAPL,10\nKO,5\n")
    tab.button("Import").click()
    tab.button("Download their prices").click()
    tab.button("Cancel: Downloading prices").click()
    expect(notices).to_contain_text("Downloading prices was cancelled")

    tab.button("Import a file").click()
    tab.choose_file("LATE.csv", as_csv(BARS))
    import_and_close()
    expect(notices).to_contain_text("LATE: 40 days added")

    tab.page.goto(f"{server.url}/#/ticker/LONG/regression?features=date,volume")
    tab.button("Allow more steps").click()
    expect(tab.field("Method")).to_have_value("10000")
    tab.field("Method").select_option("700")
    tab.button("Fit it exactly").click()
    tab.sees("The exact method takes one step")
    tab.link("Factors").click()
    tab.page.get_by_text("factors could not be used").click()
    expect(tab.panel("Factors")).not_to_contain_text(API_TERMS)
    tab.button("Fetch them now").first.click()
    expect(tab.button("Cancel: Fetching economic figures")).to_be_visible()

    # The backtest fails while no page is open.
    tab.link("Record").click()
    tab.field("Test from").fill("1990-01-01")
    tab.button("Start").click()
    tab.button("Choose another day").click()
    expect(tab.field("Test from")).to_be_focused()
    tab.field("Test from").fill(str(long.date[5]))
    tab.button("Start").click()
    tab.sees("No worker is running")
    tab.page.goto("about:blank")
    start()
    until(lambda: server.read("/jobs", kind="backtest")["jobs"][0]["ended_at"])
    tab.page.goto(server.url)
    expect(notices).to_contain_text(re.compile("backtest failed.*Too little comes before"))
    expect(notices).to_contain_text("LATE: 40 days added")
    expect(notices).not_to_contain_text("MSFT.csv")
    expect(notices).to_contain_text("No figures were fetched")
    expect(notices).to_contain_text("Downloading prices was cancelled")
