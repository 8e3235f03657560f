import io
from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd
import pytest

from app.services.nightly import queue_due_night
from app.services.portfolios.risk import value_at_risk
from tests.generated import as_csv, random_walk, scaled
from tests.portfolio.market import bars, noise
from tests.service import ok, problem
from tests.standins.yahoo import Listing
from tickcone import limits

ONE, TWO = random_walk(300, 1), random_walk(300, 2)
EXPORT = """Account Number,Symbol,Description,Quantity,Last Price,Current Value
Z98765432,ONE,ONE INC,10,$50.00,$500.00
Z98765432,NEW,NEW INC,3,$100.00,$300.00
Z98765432,-ONE250117C60,ONE JAN 17 2025 $60 CALL,1,$2.00,$200.00
Z98765432,SPAXX**,HELD IN MONEY MARKET,,,$40.00
"""


def save(api, name="main", currency="USD", cash=None, **quantities):
    held = [{"ticker": symbol, "quantity": size} for symbol, size in quantities.items()]
    body = {"currency": currency, "holdings": held, "cash": cash or {}}
    return ok(api.put(f"/portfolios/{name}", json=body))


def quantities(api, name="main"):
    return {one["ticker"]: one["quantity"] for one in api.read(f"/portfolios/{name}")["holdings"]}


def test_saving_reading_refusing_and_removing(start, database_url):
    api = start(database_url, worker=False, offline=True)
    api.upload("ONE", ONE)
    saved = ok(api.post("/portfolios/Épargne 1/holdings", content=EXPORT))
    assert saved["value"] == pytest.approx(10 * ONE.close[-1] + 40)
    assert saved["change"] == pytest.approx(10 * (ONE.close[-1] - ONE.close[-2]))
    shares = [(one["kind"], one["share"] * (saved["value"] + 500)) for one in saved["excluded"]]
    assert shares == [("unpriced", pytest.approx(300)), ("option", pytest.approx(200))]
    assert "98765432" not in str(
        api.sql("SELECT * FROM portfolios") + api.sql("SELECT * FROM holdings")
    )

    path, many = "/portfolios/Épargne 1", [{"ticker": "ONE", "quantity": 1}] * (limits.HOLDINGS + 1)
    assert "line 2" in problem(api.post(f"{path}/holdings", content="5 ONE\nTWO"), 422)
    assert "holdings.0.quantity" in problem(
        api.put(path, json={"holdings": [{"ticker": "A"}]}), 422
    )
    assert "GBP" in problem(api.put(path, json={"holdings": [], "cash": {"GBp": 1}}), 422)
    assert "1,000" in problem(api.put(path, json={"holdings": many}), 413)
    assert "name" in problem(api.put("/portfolios/=1", json={"holdings": []}), 422)
    assert "single tickers" in problem(api.get(f"{path}/risk?model=garch"), 422)
    assert "Épargne 1" in problem(api.delete("/tickers/ONE"), 409)
    assert api.read("/portfolios")["portfolios"] == [saved | {"notes": []}]

    edited = ok(api.post(f"{path}/holdings?keep_uncovered=true", content="2 ONE, TWO $900"))
    assert [one["kind"] for one in edited["excluded"]] == ["unpriced", "option"]
    api.upload("TWO", TWO)
    assert quantities(api, "Épargne 1") == {"ONE": 2, "TWO": pytest.approx(900 / TWO.close[-1])}
    assert api.delete(path).status_code == api.delete("/tickers/ONE").status_code == 204
    problem(api.get(f"{path}/risk"), 404)


def test_quantities_follow_splits_that_come_after_the_save(start, yahoo):
    api = start()
    api.now = datetime.fromisoformat("2024-06-21T20:31-04:00")
    yahoo.listings["ONE"] = Listing(ONE[:-5], splits={"2024-01-08": 2})
    save(api, ONE=10, TWO=10)
    api.settle()
    api.upload("TWO", TWO[:-5])
    assert quantities(api) == {"ONE": 10, "TWO": 10}

    api.now += timedelta(days=7)
    yahoo.listings["ONE"] = Listing(scaled(ONE, 1 / 4), splits={"2024-01-08": 2, "2024-06-26": 4})
    api.result("/tickers/ONE/refresh")
    api.upload("TWO", scaled(TWO, 5), replace=True)
    assert quantities(api) == {"ONE": 40, "TWO": 2}
    report = api.read("/portfolios/main")
    assert report["value"] == pytest.approx(10 * (ONE.close[-1] + TWO.close[-1]))
    assert "4:1 split" in report["notes"][0]


def test_a_split_that_the_stored_prices_had_missed_is_not_applied(start, yahoo, monkeypatch):
    api = start()
    yahoo.listings["ONE"] = Listing(ONE[:-5])
    api.result("/tickers/ONE/refresh")
    monkeypatch.setattr("app.services.portfolios.tracking._A_DAY", timedelta(0))
    yahoo.listings["ONE"] = Listing(scaled(ONE, 1 / 4), splits={"2024-06-26": 4})
    api.read(f"/jobs/{save(api, ONE=40)['job']}", wait=60)
    assert api.read("/portfolios/main")["value"] == pytest.approx(10 * ONE.close[-1])


def test_a_split_that_imported_prices_had_missed_changes_only_an_amounts_shares(start, yahoo):
    api = start()
    api.now = datetime.fromisoformat("2024-06-28T20:31-04:00")
    api.upload("ONE", ONE[:-20])
    save(api, ONE=40)
    ok(api.post("/portfolios/money/holdings", content=f"ONE ${10 * ONE.close[-21]:.6f}"))
    yahoo.listings["ONE"] = Listing(scaled(ONE, 1 / 4), splits={"2024-06-20": 4})
    api.result("/tickers/ONE/refresh", replace=True)
    assert quantities(api) == {"ONE": 40} == pytest.approx(quantities(api, "money"))
    assert "counted before it" in api.read("/portfolios/main")["notes"][0]


def test_the_value_stays_when_a_file_turns_pence_into_pounds_and_back(start):
    api = start(worker=False, offline=True)
    pence = bars(noise(3, 60), 250, calendar="XLON")
    api.upload("VOD.L", pence)
    save(api, currency="GBP", **{"VOD.L": 100})
    for factor, more in ((0.01, {}), (1, {}), (0.99, {"Currency": "GBP"})):
        prices = {name: getattr(pence, name) * factor for name in ("open", "high", "low", "close")}
        file = as_csv(replace(pence, **prices), **more)
        ok(api.post("/tickers/VOD.L/prices?replace=true", content=file))
        assert api.read("/portfolios/main")["value"] == pytest.approx(250, rel=0.02)


def test_from_a_save_to_its_risk_and_backtest(lite, yahoo):
    london = bars(noise(3, 300), 80, calendar="XLON")
    yahoo.listings |= {
        "ONE": Listing(ONE),
        "VOD.L": Listing(london, "GBp", "Europe/London", "08:00:00"),
        "GBPUSD=X": Listing(
            bars(noise(4, 300) / 2, 1.25, calendar="24/5"),
            zone="Europe/London",
            opens_at="00:00:00",
            instrument="CURRENCY",
        ),
    }
    save(lite, cash={"GBP": 80, "USD": 50}, ONE=10, NOPE=1, **{"VOD.L": 1000})
    risk = lite.read("/portfolios/main/risk", wait=60)
    values = {one["ticker"]: one["value"] for one in risk["holdings"]}
    assert values == pytest.approx({"ONE": 10 * ONE.close[-1], "VOD.L": 1000, "GBP cash": 100})
    assert risk["value"] == pytest.approx(sum(values.values()) + 50)
    assert sum(one["risk_share"] for one in risk["holdings"]) == pytest.approx(1)
    assert risk["value"] - risk["points"][-1]["lo90"] == pytest.approx(risk["var95"])
    assert (risk["model"], risk["excluded"][0]["ticker"]) == ("lstm", "NOPE")
    assert risk["evidence"]["windows"] > 50
    assert lite.call(value_at_risk, "main").var95 == pytest.approx(risk["var95"])

    sold = lite.read("/portfolios/main/risk", trades="sell 10 ONE")
    assert (sold["value"], sold["before_trades"]["var95"]) == pytest.approx(
        (risk["value"], risk["var95"])
    )
    assert sold["var95"] < risk["var95"]
    assert quantities(lite)["ONE"] == 10
    assert lite.read("/portfolios/main/stress")["replays"][0]["gain"] < 0

    save(lite, "lone", ONE=3)
    own = lite.read("/tickers/ONE/forecast", days=30)["points"][-1]
    assert lite.read("/portfolios/lone/risk", days=30)["points"][-1]["lo95"] == pytest.approx(
        3 * own["lo95"]
    )

    request = {"portfolio": "main", "start": "2024-03-01", "horizons": [5]}
    problem(lite.post("/backtests", json=request | {"portfolio": "none"}), 404)
    problem(lite.post("/backtests", json=request | {"tickers": ["ONE"]}), 422)
    path = f"/backtests/{lite.result('/backtests', request)['id']}"
    rows = pd.read_csv(io.StringIO(lite.get(f"{path}/rows?format=csv").text)).dropna()
    assert (set(rows.ticker), set(rows.last_close)) == ({"main"}, {1})
    ours, *rivals = lite.read(path)["breaches"]
    assert (ours["windows"], ours["breaches"]) == (len(rows), (rows.actual < rows.lo90).sum())
    assert [one["forecaster"] for one in rivals] == ["historical", "riskmetrics"]


def test_the_nightly_record_is_the_portfolios_own_and_outlives_it(api):
    api.now = datetime.fromisoformat("2024-06-27T20:31-04:00")
    save(api, cash={"USD": 100}, ONE=10, TWO=-2)
    for rows in (slice(-1), slice(None)):
        for symbol, prices in (("ONE", ONE), ("TWO", TWO)):
            ok(api.post("/prices", content=as_csv(prices[rows], Ticker=symbol)))
        api.call(queue_due_night)
        api.settle()
        api.now += timedelta(days=1)
    risk, change = api.read("/portfolios/main/risk", days=1), api.read("/portfolios/main")["change"]
    api.delete("/portfolios/main")

    record = api.read("/portfolios/main/track-record")
    assert [record[name] for name in ("published", "graded", "pending", "removed")] == [
        8,
        1,
        7,
        ["main"],
    ]
    newest, first = (one for one in record["forecasts"] if one["horizon"] == 1)
    assert newest["lo80"] == pytest.approx(risk["points"][0]["lo80"])
    assert first["actual"] == pytest.approx(risk["value"])
    assert change == pytest.approx(first["actual"] - first["last_close"])
    assert api.read("/track-record")["published"] == 16
    assert api.delete("/portfolios/main?purge=true").status_code == 204
    problem(api.get("/portfolios/main/track-record"), 404)
