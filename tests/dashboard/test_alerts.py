from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.api.test_alerts import BARS
from tests.standins.receivers import SECRET, Webhook

MARKUP = "<img src=x onerror=alert(1)>"
AN_HOUR_EARLIER = """() => {
    const look = JSON.parse(localStorage["tickcone-last-look"]);
    localStorage["tickcone-last-look"] = JSON.stringify({...look, at: look.at - 3600e3});
}"""


def test_an_alert_is_set_read_once_listed_and_removed(start, visit):
    def come_back_later():
        tab.page.evaluate(AN_HOUR_EARLIER)
        tab.page.reload()

    with Webhook() as hook:
        api = start(worker=False, notify=hook.address)
        api.now = datetime(2024, 6, 26, 23, tzinfo=UTC)
        api.upload("KO", BARS[-50:-3], currency="GBp")
        tab = visit(api, "/#/ticker/KO")
        tab.field("Price, in pence").fill("£0.60")
        tab.field("Note (optional)").fill(MARKUP)
        tab.button("Set alert").click()
        expect(tab.panel("Alerts")).to_contain_text(f"ArmedKO closes below 60 GBp{MARKUP}")
        tab.field("Tell me when").select_option("above")
        tab.button("Set alert").click()
        tab.sees("That holds already.")
        tab.field("Tell me when").select_option("band")
        tab.button("Set alert").click()
        tab.sees("KO moves outside the day's 95% range")

        tab.link("Watchlist").click()
        briefing = tab.panel("Briefing")
        expect(briefing).to_contain_text("Nothing unusual happened on the last trading day.")
        api.upload("KO", BARS[-50:-2])
        come_back_later()
        expect(briefing).to_contain_text(f"below 60 GBp on 26 Jun 2024, at 59. Your note: {MARKUP}")
        tab.page.reload()
        expect(briefing).to_contain_text("KO fell 5.3%")
        come_back_later()
        expect(briefing).to_contain_text("Nothing unusual happened since you last looked.")
        tab.field("Period").select_option("7")
        expect(briefing).to_contain_text("KO fell 5.3%")

        tab.open_view("Alerts")
        tab.button("Remove alert 2").click()
        expect(tab.panel("Your alerts").get_by_role("listitem")).to_have_count(2)
        assert [one["id"] for one in api.read("/alerts")["alerts"]] == [1, 3]
        expect(tab.panel("Delivery")).to_contain_text("Destination 1 (JSON): 1 message waiting.")
        tab.button("Send a test message").click()
        tab.sees("Destination 1 (JSON): sent.")
        assert len(hook.received) == 1
        assert SECRET not in tab.page.content()
        assert tab.page.locator("img[src=x]").count() == 0
