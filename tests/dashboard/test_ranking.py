import csv

from playwright.sync_api import expect
from sqlalchemy import update

from app.db.tables import tickers
from tests.dashboard.test_watchlist import symbols_shown
from tests.generated import random_walk, scaled
from tests.service import ok

NAME = "=Taiwan Semiconductor Manufacturing Company Limited American Depositary Shares " * 2
FITS = """() => [...document.querySelectorAll(".scroller")].every(
    node => node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight)"""


def test_risk_is_ranked_across_pages_in_a_table_that_fits_and_its_csv_is_as_shown(idle, visit):
    walks = {f"T{n:02}": random_walk(70, volatility=0.002 * (n + 1)) for n in range(33)}
    walks["T32"] = scaled(walks["T32"], 1e4)
    lines = [
        f"{day},{symbol},{close}\n"
        for symbol, bars in walks.items()
        for day, close in zip(bars.date, bars.close, strict=True)
    ]
    ok(idle.post("/prices", content="Date,Ticker,Close\n" + "".join(lines)))
    ok(idle.post("/reports", content="ticker,date\nT31,2024-09-20\nT07,2024-09-23\n"))
    idle.call(lambda ctx: ctx.db.execute(update(tickers).filter_by(ticker="T31").values(name=NAME)))
    riskiest_first = sorted(walks, reverse=True)

    tab = visit(idle)
    expect(tab.panel("Your tickers").locator("thead button")).to_have_count(9)
    tab.button("Next report").click()
    expect(symbols_shown(tab).first).to_have_text("T31")
    tab.button("Volatility").press("Enter")
    expect(symbols_shown(tab)).to_have_text(riskiest_first[:30])
    expect(tab.button("Volatility")).to_be_focused()
    for width in (1920, 1280, 1110, 800, 360):
        tab.page.set_viewport_size({"width": width, "height": 900})
        assert tab.page.evaluate(FITS), width
    tab.button("Next").click()
    expect(symbols_shown(tab)).to_have_text(riskiest_first[30:])

    tab.field("Filter").fill("t3")
    expect(symbols_shown(tab)).to_have_text(["T32", "T31", "T30"])
    with tab.page.expect_download() as download:
        tab.link("Watchlist as CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [row["ticker"] for row in rows] == ["T32", "T31", "T30"]
    assert (rows[1]["name"], rows[1]["next_report"]) == (f"'{NAME}", "2024-09-20")
    for row in rows:
        expect(tab.row(row["ticker"])).to_contain_text(f"±{float(row['volatility']):.1%}")
