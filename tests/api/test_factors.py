from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from app.services.factor_data import outside_factors
from app.services.series import load_series
from tests.api.test_regression import csv_rows
from tests.generated import random_walk
from tests.service import ok, problem
from tests.standins import every_provider_at
from tests.standins.economy import agency_at
from tests.standins.macro import CONTACT, facts_path, macro_server
from tests.vendor_data import needs_vendor_data, real_bars
from tickcone.stats.price_equation import FACTORS

JULY_2024 = datetime(2024, 7, 10, tzinfo=UTC)
TERMS = ("macro", "micro", "technical", "noise")


@pytest.fixture
def macro():
    with macro_server() as server:
        yield server


def sources(macro):
    return every_provider_at(macro.url) | {"sec_contact": CONTACT}


def assert_terms_sum_to_each_quarters_move(api, symbol):
    prices = api.read(f"/tickers/{symbol}/prices")["prices"]
    last_close = {f"{p['date'][:4]}Q{(int(p['date'][5:7]) + 2) // 3}": p["close"] for p in prices}
    moves = np.diff(list(last_close.values()), prepend=prices[0]["close"])
    moves = dict(zip(last_close, moves, strict=True))
    quarters = api.read(f"/tickers/{symbol}/factors")["contributions"]
    sums = [sum(quarter[term] for term in TERMS) for quarter in quarters]
    assert len(sums) > 4
    assert sums == pytest.approx([moves[quarter["quarter"]] for quarter in quarters], abs=1e-8)


def test_a_simulated_tickers_true_weights_are_recovered(start, database_url):
    api, path = start(database_url, worker=False), "/tickers/SIM-A/factors"
    parameters = {"noise": 0.01, "volatility_window": 7, "weights": {"growth": 0.1}}
    ok(api.post("/simulations", json={"symbol": "SIM-A", "parameters": parameters}))
    fit = api.read(path)
    assert (fit["unavailable"], fit["true_weights"]["growth"]) == ([], 0.1)
    for name in FACTORS:
        assert (
            abs(fit["weights"][name] - fit["true_weights"][name]) < 4 * fit["standard_errors"][name]
        )
    assert fit["r2"] > 0.9
    assert_terms_sum_to_each_quarters_move(api, "SIM-A")
    assert len(csv_rows(api, path)) == len(fit["contributions"])
    assert tuple(row["factor"] for row in csv_rows(api, path, table="weights")) == FACTORS
    assert "needs 30" in problem(api.get(path, params={"start": fit["end"]}), 422)


def test_fetched_figures_complete_the_factors_and_survive_an_outage(start, database_url, macro):
    api, path = start(database_url, **sources(macro)), "/tickers/ACME/factors"
    api.now = JULY_2024
    macro.serve_generated("ACME")
    api.upload("ACME", random_walk(600))
    assert list(api.read(path)["weights"]) == ["momentum", "volatility"]
    api.upload("PEER", random_walk(600, seed=1))
    fetched = api.result("/factors/refresh")
    assert fetched == {
        "fetched": ["growth", "inflation", "rate", "ACME"],
        "failed": {},
        "skipped": {},
    }
    fit = api.read(path)
    assert tuple(fit["weights"]) == FACTORS
    assert api.read("/tickers/PEER/factors")["unavailable"] == ["earnings", "scale"]
    assert_terms_sum_to_each_quarters_move(api, "ACME")

    macro.economy.faults["bea"], macro.answers[facts_path(1)] = b"<html>", 503
    api.now += timedelta(hours=2)
    assert set(api.result("/factors/refresh")["failed"]) == {"growth", "ACME"}
    assert api.read(path) == fit


def test_competition_is_yesterdays_gap_to_the_peers(start):
    api, leader = start(worker=False), random_walk(400, volatility=0.005)
    api.upload("LEAD", leader)
    api.upload("LAG", replace(leader, close=np.roll(leader.close, 1))[1:])
    assert api.read("/tickers/LAG/factors")["r2"] > 0.4
    assert api.read("/tickers/LEAD/factors")["r2"] < 0.05
    outside = api.call(outside_factors, api.call(load_series, "LAG"))
    assert np.isnan(outside[:, :3]).all()
    assert np.isnan(outside[:, 3]).all()  # The watchlist has no say in a forecast's centre.


def test_a_currencys_close_is_not_explained_by_what_came_after_it(start):
    api, gold = start(worker=False), random_walk(400, volatility=0.005, calendar="24/5")
    api.upload("GOLD", gold)
    api.upload("EURUSD=X", replace(gold, close=np.roll(gold.close, 1))[1:])
    assert api.read("/tickers/EURUSD=X/factors")["r2"] < 0.05


def test_sec_is_not_asked_without_a_contact(start, macro):
    api = start(**sources(macro) | {"sec_contact": None})
    macro.serve_generated("ACME")
    api.upload("ACME", random_walk(59))
    api.result("/factors/refresh")
    assert all(agency_at(path) for path, _ in macro.requests)
    assert "TICKCONE_SEC_CONTACT" in api.read("/tickers/ACME/factors")["reasons"]["earnings"]


def test_sec_is_left_alone_after_three_failures(start, macro):
    api = start(**sources(macro))
    macro.serve_generated(*"ABCD")
    for number, symbol in enumerate("ABCD", start=1):
        api.upload(symbol, random_walk(5))
        macro.answers[facts_path(number)] = 429
    assert list(api.result("/factors/refresh")["failed"]) == ["A", "B", "C", "companies"]


def test_a_company_without_figures_is_not_called_fetched(start, macro):
    api = start(**sources(macro))
    api.now = JULY_2024
    macro.serve_generated("ACME")
    macro.answers[facts_path(1)] = b'{"facts": {"dei": {}}}'
    api.upload("ACME", random_walk(5))
    result = api.result("/factors/refresh")
    assert ("ACME" in result["fetched"], list(result["skipped"])) == (False, ["ACME"])


def test_offline_nobody_is_asked(start, macro):
    job = start(offline=True, **sources(macro)).job("/factors/refresh")
    assert (job["state"], macro.requests) == ("failed", [])
    assert "TICKCONE_OFFLINE" in job["error"]


@needs_vendor_data
def test_recorded_figures_give_companies_all_eight_factors_and_bitcoin_six(start, macro):
    api = start(**sources(macro))
    api.now = JULY_2024
    macro.serve_recorded()
    for symbol in ("AAPL", "TSLA", "BTC-USD"):
        api.upload(symbol, real_bars(symbol))
    api.result("/factors/refresh")
    for symbol, lacking in {"AAPL": [], "TSLA": [], "BTC-USD": ["earnings", "scale"]}.items():
        fit = api.read(f"/tickers/{symbol}/factors")
        assert (fit["unavailable"], len(fit["weights"])) == (lacking, 8 - len(lacking))
        assert abs(fit["r2"]) < 0.03
        assert_terms_sum_to_each_quarters_move(api, symbol)
