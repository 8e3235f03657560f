"""One of everything, on simulated prices, and a request for every call of the API."""

from datetime import datetime, timedelta

import numpy as np

from app.services.nightly import queue_due_night
from tests.generated import as_csv, trading_days
from tests.service import ok
from tests.standins.yahoo import Earnings, Listing
from tickcone.prices.bars import Bars

_QUERIES = {
    "/search": {"q": "bolt"},
    "/models/{id}/validation": {"ticker": "ACME"},
    "/tickers/{sym}/odds": {"price": 100},
}


def fill(api, yahoo):
    """The answers of the calls that write, by "METHOD path"."""
    api.now = datetime.fromisoformat("2024-06-27T20:31-04:00")
    answers, listed = {}, {}
    for seed, symbol in enumerate(["ACME", "BOLT", "CORN"]):
        body = {"symbol": symbol, "days": 1000, "seed": seed}
        answers["POST /simulations"] = ok(api.post("/simulations", json=body))
        prices = api.read(f"/tickers/SIM-{symbol}/prices")["prices"]
        api.delete(f"/tickers/SIM-{symbol}")
        columns = np.array([list(bar.values())[1:] for bar in prices]).T.round(2)
        listed[symbol] = Bars(trading_days(1000), *columns)

    def list_on_yahoo(bars):
        for symbol in ("ACME", "BOLT"):
            dividends = {"2024-05-10": 0.25}
            yahoo.listings[symbol] = Listing(
                listed[symbol][bars], name="A simulated company", dividends=dividends
            )

    list_on_yahoo(slice(-1))
    yahoo.earnings["BOLT"] = Earnings(["2024-04-30T07:00-04:00"], coming=["2024-07-30T07:00-04:00"])
    answers["POST /tickers/{sym}/refresh"] = api.job("/tickers/ACME/refresh")
    answers["POST /tickers"] = api.job("/tickers", {"symbols": ["BOLT"]})
    answers["POST /prices/refresh"] = api.job("/prices/refresh")
    answers["POST /tickers/{sym}/prices"] = api.upload("CORN", listed["CORN"][:-2])
    answers["DELETE /tickers/{sym}/prices"] = ok(
        api.delete("/tickers/CORN/prices?start=2024-06-25&end=2024-06-26")
    )
    answers["POST /prices"] = ok(
        api.post("/prices", content=as_csv(listed["CORN"][:-1], Ticker="CORN"))
    )
    dates = "ticker,date,timing\nACME,2024-04-25,after_close\nACME,2024-07-25,after_close\n"
    dates += "CORN,2024-05-02,before_open\nELSE,2024-05-07,\n"
    answers["POST /reports"] = ok(api.post("/reports", content=dates))
    answers["DELETE /tickers/{sym}/reports"] = ok(api.delete("/tickers/CORN/reports"))
    held = [{"ticker": "ACME", "quantity": 10}, {"ticker": "BOLT", "quantity": 25}]
    answers["POST /portfolios/{name}/holdings"] = ok(
        api.post("/portfolios/main/holdings", content="60% ACME, 30% BOLT")
    )
    answers["PUT /portfolios/{name}"] = ok(
        api.put("/portfolios/main", json={"holdings": held, "cash": {"USD": 500}})
    )
    before, last = listed["ACME"].close[-2:]
    level = {"below" if last < before else "above": round((before + last) / 2, 3)}
    answers["POST /alerts"] = ok(api.post("/alerts", json={"ticker": "ACME", **level}))
    for _ in range(2):
        api.call(queue_due_night)
        api.settle()
        list_on_yahoo(slice(None))
        api.now += timedelta(days=1)
    answers["POST /models"] = api.job("/models")
    answers["POST /backtests"] = api.job("/backtests", {"start": "2024-01-01"})
    answers["POST /reports/refresh"] = api.job("/reports/refresh", tickers="BOLT")
    answers["POST /factors/refresh"] = api.job("/factors/refresh")
    return answers


def reads(api):
    """(The path in the schema, a real address for it, its query) of every GET."""
    model_id = str(api.read("/tickers/ACME/forecast", model="lstm")["model_id"])
    for path, methods in api.read("/openapi.json")["paths"].items():
        if "get" in methods:
            address = path.replace("{sym}", "ACME").replace("{name}", "main")
            address = address.replace("{id}", model_id if path.startswith("/models") else "1")
            yield path, address, _QUERIES.get(path, {})
