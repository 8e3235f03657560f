import pytest
from playwright.sync_api import expect

from tests.api.test_portfolios import EXPORT
from tests.generated import random_walk


def test_from_a_brokers_file_to_the_risk_a_trade_and_a_backtest_on_a_phone(lite, visit):
    for seed, symbol in enumerate(["ONE", "TWO"]):
        lite.upload(symbol, random_walk(400, seed))
    lite.settle()
    tab = visit(lite, "/#/portfolio", viewport={"width": 360, "height": 740})
    tab.expected_statuses = {422}
    tab.field("Holdings").fill("10 ONE, TWO")
    tab.button("Save").click()
    tab.sees("'TWO' on line 1 has no quantity")
    tab.field("Or a broker's file, in their place").set_input_files(
        {"name": "held.csv", "mimeType": "text/csv", "buffer": EXPORT.encode()}
    )
    tab.button("Save").click()
    tab.sees("2 holdings not covered")

    tab.button("Edit").click()
    typed = tab.page.get_by_role("dialog").get_by_label("Holdings", exact=True)
    expect(typed).to_have_value("10 ONE\n3 NEW\ncash 40.00 USD")
    typed.fill("100 ONE\n200 TWO")
    tab.button("Save").click()
    tab.sees("1 holding not covered")
    risk = lite.read("/portfolios/Main/risk")
    tab.sees(f"{risk['var95']:,.2f} USD" if risk["var95"] < 1000 else f"{risk['var95']:,.0f} USD")
    cone = tab.traces("The portfolio's value")["80% range"]["y"]
    assert cone == pytest.approx([risk["value"], *(one["hi80"] for one in risk["points"])])
    tab.sees("Worst 10 days")
    tab.sees("Your typical day")

    tab.field("What if I traded").fill("sell 200 TWO")
    tab.page.keyboard.press("Enter")
    expect(tab.panel("Holdings").get_by_role("row", name="ONE")).to_contain_text("100%")
    tab.sees("without the trades")

    tab.field("Test from").fill("2024-03-01")
    tab.button("Run a backtest").click()
    expect(tab.panel("Backtest")).to_contain_text("Historical simulation")
    tab.settle()
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 360
    tab.open_view("Record")
    tab.sees("RiskMetrics")

    tab.open_view("Portfolio")
    tab.button("Remove this portfolio").click()
    tab.button("Remove").click()
    tab.sees("Save your holdings")
