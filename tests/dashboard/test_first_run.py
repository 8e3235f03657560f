from datetime import UTC, datetime

from playwright.sync_api import expect
from sqlalchemy import update

from app.db.tables import tickers
from tests.generated import as_csv, random_walk
from tests.standins.yahoo import Listing

MARKUP = '<img src="x" onerror="document.title=1"><b>Bold</b>'


def test_an_empty_install_gets_to_a_fan_chart_by_a_symbol_and_a_file(lite, yahoo, visit):
    lite.now = datetime(2024, 6, 29, tzinfo=UTC)
    yahoo.listings["ACME"] = Listing(random_walk(400), name=MARKUP)
    tab = visit(lite)
    tab.sees("Nothing is tracked yet")

    tab.field("Symbols to add").fill("acme")
    tab.page.keyboard.press("Enter")
    expect(tab.row("ACME")).to_contain_text(MARKUP)

    bars = random_walk(400, seed=1)
    tab.button("Import a file").click()
    tab.choose_file("export.csv", as_csv(bars))
    tab.field("Ticker").fill("mine")
    tab.button("Import").click()
    tab.sees("400 days added")
    tab.button("Close").click()
    expect(tab.row("MINE")).to_contain_text(f"{bars.close[-1]:.2f}")
    assert not any("plotly" in url for url in tab.requests)

    lite.result("/models")
    lite.settle()
    tab.link("MINE").click()
    tab.settle()
    traces = tab.traces("Daily prices")
    forecast = lite.read("/tickers/MINE/forecast")
    assert traces["Price"]["close"][-20:] == bars.close[-20:].tolist()
    assert traces["80% range"]["y"][1:] == [point["hi80"] for point in forecast["points"]]
    expect(tab.page.locator("plotly-chart .scatterlayer .js-fill")).to_have_count(3)
    expect(tab.panel("How far to trust it")).to_contain_text(forecast["evidence"]["summary"])


def test_markup_in_names_and_errors_shows_as_text(idle, visit):
    idle.upload("ACME", random_walk(30))
    idle.call(lambda ctx: ctx.db.execute(update(tickers).values(name=MARKUP, last_error=MARKUP)))
    tab = visit(idle)
    tab.expected_statuses = {422}
    expect(tab.panel("Briefing")).to_contain_text(MARKUP)
    expect(tab.row("ACME")).to_contain_text(f"FailedStale{MARKUP}")

    tab.button("Import a file").click()
    tab.choose_file("prices.csv", b"Date,Close\n2024-01-02,1\n")
    tab.field("Ticker").fill("<b>Bold")
    tab.button("Import").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("'<b>Bold' is not a ticker symbol")
    assert tab.page.locator("b, img[src=x]").count() == 0

    tab.button("Close").click()
    tab.link("ACME").click()
    tab.sees("A forecast needs 60 days")
    expect(tab.page.locator("main").get_by_text(MARKUP)).to_have_count(2)
    assert tab.page.locator("b, img[src=x]").count() == 0


def test_one_button_makes_simulated_tickers_and_their_training_can_be_cancelled(idle, visit):
    tab = visit(idle)
    tab.button("Make simulated tickers").click()
    expect(tab.row("SIM-ROWAN")).to_contain_text("% to +")
    tab.sees("No worker is running")

    tab.button("Cancel: Training the model").click()
    expect(tab.page.get_by_role("progressbar")).to_have_count(0)
    assert [job["state"] for job in idle.read("/jobs", kind="train")["jobs"]] == ["cancelled"]
