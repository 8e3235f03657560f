import re
from datetime import datetime
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from app.services.nightly import queue_due_night
from tests.generated import random_walk
from tests.service import ok
from tests.standins.yahoo import Listing

SYMBOLS = ["^GSPC", "M&M", "EURUSD=X"]
CHARTS = {
    "Forecast": ["Daily prices"],
    "Quarters": ["Closes and trend lines"],
    "Regression": ["Close and fit", "Loss curve"],
    "PCA": ["How much each pattern explains", "The patterns over time"],
    "Factors": ["Each quarter's move"],
    "Training": ["Training curves", "Closes"],
    "Portfolio": ["How much each pattern explains", "Tickers on the first two patterns"],
    "Record": ["How often the ranges held", "Error saved beside the baselines"],
}
PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}


def follow_for_two_nights(server, yahoo):
    """The second night grades what the first one published."""
    for day, count in (("2024-06-27", 399), ("2024-06-28", 400)):
        server.now = datetime.fromisoformat(f"{day}T20:31-04:00")
        for seed, symbol in enumerate(SYMBOLS):
            yahoo.listings[symbol] = Listing(random_walk(400, seed)[:count])
        server.result("/tickers", {"symbols": SYMBOLS})
        server.call(queue_due_night)
        server.settle()


def test_every_view_is_drawn_and_fits_a_phone(lite, yahoo, visit):
    follow_for_two_nights(lite, yahoo)
    tab = visit(lite, **PHONE)
    tab.link("^GSPC").click()
    for view, titles in CHARTS.items():
        tab.open_view(view)
        for title in titles:
            assert tab.traces(title)
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= 360, view
        for link in tab.page.locator("a[download]").all():
            answer = lite.get(link.get_attribute("href"))
            assert answer.headers["content-type"].startswith("text/csv"), answer.text

    tab.field("Retrain").select_option("never")
    tab.field("Model").select_option("ewma")
    tab.button("Start").click()
    tab.sees("Backtest 1 is done")
    pooled = lite.read("/backtests/1")["pooled"]
    covered = next(one["cover80"] for one in pooled if one["forecaster"] == "ewma")
    expect(tab.panel("Backtested").get_by_role("row", name="1 day")).to_contain_text(
        re.compile(f"{covered:.1%}")
    )
    tab.settle()
    expect(tab.panel("Live").locator("plotly-chart")).to_have_count(2)
    expect(tab.panel("Backtested").locator("plotly-chart")).to_have_count(2)


def test_short_histories_of_closes_alone_ask_for_nothing_that_would_fail(idle, visit):
    counts = {"ONE": 1, "TEN": 10, "SIXTY": 60}
    for symbol, count in counts.items():
        bars = random_walk(count)
        rows = [f"{day},{close}\n" for day, close in zip(bars.date, bars.close, strict=True)]
        ok(idle.post(f"/tickers/{symbol}/prices", content="Date,Close\n" + "".join(rows)))
    tab = visit(idle)
    tab.settle()
    *of_a_ticker, portfolio, record = CHARTS
    for symbol in counts:
        tab.link("Watchlist").click()
        tab.link(symbol).click()
        for view in of_a_ticker:
            tab.open_view(view)
    tab.open_view(portfolio)
    tab.sees("Comparing needs two")
    tab.open_view(record)


def test_a_bookmark_restores_the_controls_and_closed_days_leave_no_gap(idle, visit):
    idle.upload("M&M.NS", random_walk(300, calendar="XBOM"))
    tab = visit(idle, f"/#/ticker/{quote('M&M.NS')}?days=9999&model=nonsense")
    expect(tab.field("Days ahead")).to_have_value("365")
    tab.field("Days ahead").fill("20")
    tab.field("Days ahead").press("Enter")
    tab.field("Model").select_option("ewma")
    tab.field("6M").check()
    tab.page.reload()

    expect(tab.field("Model")).to_have_value("ewma")
    traces = tab.traces("Daily prices")
    assert len(traces["Middle"]["y"]) == 21
    assert 115 < len(traces["Price"]["x"]) < 135
    axis = tab.page.locator("plotly-chart").evaluate("chart => chart.layout.xaxis")
    assert axis["categoryarray"] == traces["Price"]["x"] + traces["Middle"]["x"][1:]


def test_holdings_typed_in_words_give_the_portfolios_risk(idle, visit):
    for seed, symbol in enumerate(["ONE", "TWO", "SIX"]):
        idle.upload(symbol, random_walk(100, seed))
    tab = visit(idle, "/#/portfolio")
    tab.field("Your holdings").fill("one 30%, TWO: 20 %")
    tab.page.keyboard.press("Enter")
    report = idle.read("/pca", weights="ONE:0.3,TWO:0.2")
    tab.sees("Weights used: ONE 30.0%, TWO 20.0%.")
    tab.sees(f"±{report['portfolio_volatility']:.1%}")
    shares = tab.traces("How much each pattern explains")["Share of your risk"]["y"]
    assert shares[:3] == pytest.approx([one["risk_share"] for one in report["components"]])


def test_the_theme_follows_the_system_until_it_is_switched(idle, visit):
    idle.upload("ACME", random_walk(20))
    tab = visit(idle, "/#/ticker/ACME", color_scheme="dark")
    paper = tab.page.locator("plotly-chart .main-svg").first
    expect(paper).to_have_css("background-color", "rgb(25, 29, 35)")
    tab.button("Light theme").click()
    expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")
    tab.page.reload()
    expect(tab.page.locator("html")).to_have_attribute("data-theme", "light")
