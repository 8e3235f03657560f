from playwright.sync_api import expect

from tests.generated import scaled
from tests.providers.test_tiingo import settings_for
from tests.standins.tiingo import Share, tiingo_server
from tests.worker.test_nightly import run_night
from tests.worker.test_outages import BARS, go_out, track


def test_an_outage_is_told_once_and_a_ticker_can_move_to_another_source(start, yahoo, visit):
    with tiingo_server() as tiingo:
        api = start(**settings_for(tiingo))
        track(api, yahoo, 4, instrument="ETF")
        go_out(yahoo)
        run_night("2024-07-02", api)
        tab = visit(api)
        expect(tab.panel("Briefing").locator("li")).to_have_count(1)
        tab.sees("4 tickers wait")

        tiingo.shares["S000"] = Share(scaled(BARS, 1.05))
        tab.link("S000").click()
        tab.button("Change source").click()
        tab.button("Move").click()
        tab.page.get_by_role("dialog").get_by_text("Replace the stored prices").click()
        tab.sees("100 days from Tiingo")
