from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from app.services.alerts.on_calendar import check_report_alerts
from app.services.alerts.on_risk import check_risk_alerts
from app.services.prices import staging
from app.services.simulations import add_demo_tickers
from tests.generated import as_csv, bars_of, random_walk, scaled
from tests.service import ok, problem
from tests.standins.yahoo import Listing

BARS = bars_of([*(62 + 0.3 * (-1) ** np.arange(97)), 59, 61, 58])


def alert(api, **body):
    response = api.post("/alerts", json=body)
    assert response.status_code == 201, response.text
    assert response.headers["location"] == f"/alerts/{response.json()['id']}"
    return response.json()


def said(api):
    return [message["body"] for message in reversed(api.read("/messages")["messages"])]


def test_an_alert_is_set_fires_is_listed_and_goes_with_its_ticker(start, database_url):
    api = start(database_url, worker=False)
    api.upload("KO", BARS[:-3], currency="GBp")
    below = alert(api, ticker="ko", below=60.5, note="Buy\n<b>more</b>")
    above, band = alert(api, ticker="KO", above=4.5), alert(api, ticker="KO", band=95)
    assert alert(api, ticker="KO", band=95) == band
    assert (below["armed"], above["armed"]) == (True, False)
    assert "62.3 GBp, in 1/100 of its currency" in above["status"]
    assert ok(api.get("/alerts/2")) == above

    api.upload("KO", BARS[:-2])
    api.upload("KO", BARS[:-2])
    crossed, moved = said(api)
    assert crossed == "KO closed below 60.5 GBp on 2024-06-26, at 59. Your note: Buy <b>more</b>"
    assert moved.startswith("KO fell 5.3% on 2024-06-26, outside its 95% range of -1.")
    listed = api.read("/alerts")["alerts"][0]
    assert (listed["armed"], listed["last_message"]) == (False, crossed)
    assert crossed in [item["text"] for item in api.read("/briefing")["items"]]

    ok(api.delete("/tickers/KO/prices?start=2024-06-26&end=2024-06-26"))
    api.upload("KO", BARS[:-2])
    assert len(said(api)) == 2
    assert api.delete(f"/alerts/{band['id']}").status_code == 204
    problem(api.delete(f"/alerts/{band['id']}"), 404)
    api.upload("KO", BARS)
    assert said(api)[2].startswith("KO closed below 60.5 GBp on 2024-06-28, at 58.")
    api.delete("/tickers/KO")
    assert (api.read("/alerts")["alerts"], len(said(api))) == ([], 3)
    assert api.sql("SELECT * FROM arrivals") == []


def test_bad_alerts_are_refused(start, monkeypatch):
    api = start(worker=False)
    api.upload("KO", BARS)
    for body, words in [
        ({"ticker": "KO"}, "exactly one"),
        ({"ticker": "KO", "below": 1, "above": 2}, "exactly one"),
        ({"below": 1}, "goes with a ticker"),
        ({"ticker": "KO", "band": 85}, "50, 80"),
        ({"ticker": "KO", "var_above": 5}, "portfolio"),
        ({"ticker": "KO", "bellow": 1}, "below"),
        ({"ticker": "KO", "below": 1, "notify": "json://127.0.0.1"}, "notify"),
    ]:
        assert words in problem(api.post("/alerts", json=body), 422)
    problem(api.post("/alerts", json={"ticker": "NOPE", "below": 1}), 404)
    problem(api.post("/alerts", json={"portfolio": "none", "var_above": 1}), 404)
    monkeypatch.setattr("tickcone.limits.ALERTS_EACH", 1)
    alert(api, ticker="KO", below=1)
    problem(api.post("/alerts", json={"ticker": "KO", "below": 2}), 413)


def test_a_refresh_carries_a_level_through_a_split(lite, yahoo):
    yahoo.listings["KO"] = Listing(BARS[:-4])
    lite.result("/tickers/KO/refresh")
    alert(lite, ticker="KO", below=60)
    for end in (-3, -2):
        yahoo.listings["KO"] = Listing(scaled(BARS[:end], 0.25), splits={"2024-06-25": 4})
        assert said(lite) == []
        lite.result("/tickers/KO/refresh")
    (message,) = said(lite)
    assert message.startswith("KO closed below 15 USD (your 60, after a split")
    assert [(one["below"], one["asked"]) for one in lite.read("/alerts")["alerts"]] == [(15, 60)]


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_staged_import_fires_once(start, database_url, monkeypatch, is_cut_short):
    def import_up_to(end):
        head, *rows = as_csv(BARS[:end], Ticker="?").decode().splitlines()
        lines = [row.replace("?", symbol) for symbol in "ABCDEFG" for row in rows]
        ok(api.post("/prices", content="\n".join([head, *lines])))

    async def do_nothing(stage):
        pass

    api = start(database_url, worker=False)
    import_up_to(-3)
    for symbol in "AG":
        alert(api, ticker=symbol, below=60)
    if is_cut_short:
        monkeypatch.setattr(staging.Stage, "clear", do_nothing)
    import_up_to(-2)
    alert(api, ticker="B", below=60)
    for _ in range(2):
        api.call(staging.clear_after_crashes)
    assert sorted(text[:17] for text in said(api)) == ["A closed below 60", "G closed below 60"]


def test_a_report_alert_comes_due_by_the_calendar_with_no_new_bar(start, database_url):
    api = start(database_url, worker=False)
    api.now = datetime(2024, 6, 29, 12, tzinfo=UTC)
    api.upload("KO", BARS)
    ok(
        api.post(
            "/reports", content="ticker,date,timing\nKO,2024-07-23,before_open\nKO,2024-10-23,"
        )
    )
    assert "next report is on 2024-07-23" in alert(api, ticker="KO", report_within=3)["status"]
    counts = []
    for day in ("07-19", "07-20", "07-22", "07-24", "10-19", "10-20"):
        api.now = datetime.fromisoformat(f"2024-{day}T12:00Z")
        if day == "07-22":
            ok(api.post("/reports", content="ticker,date\nKO,2024-07-24"))
        api.call(check_report_alerts)
        counts.append(len(said(api)))
    assert counts == [0, 1, 1, 1, 1, 2]
    assert said(api)[0] == "KO reports on Tuesday, 2024-07-23, before the open."
    api.now -= timedelta(days=1)
    assert not alert(api, ticker="KO", report_within=7)["armed"]
    assert len(said(api)) == 3


def test_a_portfolios_risk_fires_rearms_and_goes_with_it(start, database_url):
    def hold(quantity):
        holdings = [{"ticker": symbol, "quantity": quantity} for symbol in ("A", "B")]
        ok(api.put("/portfolios/main", json={"currency": "USD", "holdings": holdings}))
        for _ in range(2):
            api.call(check_risk_alerts)
        return len(said(api))

    api = start(database_url, worker=False)
    calm, other = random_walk(300, 1), random_walk(300, 2)
    api.upload("A", calm[:-1])
    api.upload("B", other)
    hold(100)
    risk = api.read("/portfolios/main/risk", wait=0)["var95"]
    alert(api, portfolio="main", var_above=round(1.2 * risk))
    assert [hold(quantity) for quantity in (100, 130, 118, 130, 100)] == [0, 1, 1, 1, 1]
    assert f"of main is above {round(1.2 * risk)} USD" in said(api)[0]
    assert f"loses more than {1.3 * risk:,.0f} USD over 10 trading days" in said(api)[0]
    api.upload("A", bars_of([*calm.close[:-1], calm.close[-2] * 0.75]))
    api.call(check_risk_alerts)
    assert len(said(api)) == 2
    kinds = [item["kind"] for item in api.read("/briefing")["items"] if item["portfolio"]]
    assert kinds == ["alert", "alert", "portfolio"]
    api.delete("/portfolios/main")
    assert api.read("/alerts")["alerts"] == []
    assert not any(item["portfolio"] for item in api.read("/briefing")["items"])


def test_the_demo_has_an_alert_that_fired(start):
    api = start(worker=False)
    for _ in range(2):
        api.call(add_demo_tickers)
    (message,) = said(api)
    assert message.startswith("SIM-ALDER closed ")
    assert api.read("/briefing")["items"][0]["text"] == message
