import asyncio
from datetime import UTC, datetime
from threading import Event

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.api import metrics
from tests.generated import random_walk
from tests.service import ok, until
from tests.worker.test_nightly import run_night


def scrape(api):
    return {
        (sample.name.removeprefix("tickcone_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(api.get("/metrics").text)
        for sample in family.samples
    }


def hold(api, name, symbol):
    ok(api.put(f"/portfolios/{name}", json={"holdings": [{"ticker": symbol, "quantity": 10}]}))


def test_gauges_are_the_apis_figures(start, database_url):
    api, bars = start(database_url, offline=True), random_walk(100)
    api.upload("ACME", bars)
    hold(api, "main", "ACME")
    run_night(bars.date[-1], api)
    gauges, risk = scrape(api), api.read("/portfolios/main/risk")
    assert gauges["ticker_close", "ACME", "USD"] == bars.close[-1]
    assert gauges["ticker_change_ratio", "ACME"] == bars.close[-1] / bars.close[-2] - 1
    last_day = datetime.fromtimestamp(gauges["ticker_last_bar_timestamp_seconds", "ACME"], UTC)
    assert last_day.date() == bars.date[-1].item()
    point = api.read("/tickers/ACME/forecast")["points"][-1]
    for band in ("lo80", "median", "hi80"):
        assert gauges["ticker_forecast_price", "ACME", band] == pytest.approx(point[band])
    for name in ("value", "var95", "var99", "es95"):
        assert gauges[f"portfolio_{name}", "USD", "main"] == pytest.approx(risk[name])


def test_gauges_are_bounded_and_holdings_come_first(start):
    api = start(worker=False, offline=True)
    rows = "".join(f"2024-06-28,T{n:03},5\n" for n in range(210))
    ok(api.post("/prices", content="Date,Ticker,Close\n" + rows))
    for number in range(21):
        hold(api, f"p{number:02}", "T209" if number else "NONE")
    gauges = scrape(api)
    assert (gauges["tickers",], gauges["portfolios",]) == (210, 21)
    assert sum(name == "ticker_stale" for name, *_ in gauges) == 200
    assert sum(name == "portfolio_value" for name, *_ in gauges) == 20
    assert ("ticker_stale", "T209") in gauges
    assert gauges["portfolio_unpriced_holdings", "USD", "p00"] == 1


def test_a_scrape_works_only_after_a_change_and_never_waits_long(start, monkeypatch):
    api, figures, runs, may_end = start(worker=False), metrics.figures, [], Event()
    api.now = datetime(2024, 7, 1, tzinfo=UTC)

    async def counted(ctx):
        runs.append(1)
        await asyncio.to_thread(may_end.wait, 30)
        return await figures(ctx)

    monkeypatch.setattr(metrics, "figures", counted)
    monkeypatch.setattr(metrics, "_QUICK_SECONDS", 60)
    may_end.set()
    assert [scrape(api)["tickers",] for _ in range(3)] == [0] * 3
    api.upload("ACME", random_walk(5))
    may_end.clear()
    monkeypatch.setattr(metrics, "PATIENCE_SECONDS", 0.01)
    assert [scrape(api)["tickers",] for _ in range(3)] == [0] * 3
    may_end.set()
    until(lambda: scrape(api)["tickers",] == 1)
    assert len(runs) == 2
