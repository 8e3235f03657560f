import numpy as np
import pytest

from app.schemas.overview import SORTED_BY
from tests.api.test_regression import csv_rows
from tests.generated import bars_of, random_walk
from tests.service import ok, problem

VOLATILITIES = {"CALM": 0.004, "MID": 0.012, "WILD": 0.04}


def symbols(api, **params):
    return [row["ticker"] for row in api.read("/overview", **params)["rows"]]


def assert_agrees_with_each_tickers_own_answers(api):
    for row in api.read("/overview", tickers=",".join(VOLATILITIES), wait=0)["rows"]:
        path = f"/tickers/{row['ticker']}"
        forecast, past = api.read(f"{path}/forecast", wait=0), row["past"]
        for name in ("lo80", "hi80", "volatility"):
            assert row["outlook"][name] == pytest.approx(forecast["points"][-1][name], rel=1e-9)
        is_baseline = forecast["model"] == forecast["evidence"]["baseline"]
        verdict = forecast["evidence"]["verdict"]
        assert row["outlook"]["verdict"] in ((verdict, "baseline") if is_baseline else (verdict,))
        quarter = api.read(f"{path}/trend")["quarters"][-1]
        assert (past["quarter"], past["trend"]) == (quarter["quarter"], quarter["direction"])
        assert past["beyond_noise"] == quarter["beyond_noise"]
        closes = [bar["close"] for bar in api.read(f"{path}/prices", start="2024-03-28")["prices"]]
        assert past["closes"] == closes
        assert past["three_months"] == pytest.approx(closes[-1] / closes[0] - 1)


def test_the_watchlist_is_ranked_by_any_column_with_its_gaps_last(api):
    for seed, (symbol, volatility) in enumerate(VOLATILITIES.items()):
        api.upload(symbol, random_walk(400, seed, volatility=volatility))
    api.upload("NEW", bars_of([10.0]))
    ok(api.post("/reports", content="ticker,date\nMID,2024-07-20\nCALM,2024-08-01\n"))
    api.read("/forecast", wait=110)
    api.settle()
    assert_agrees_with_each_tickers_own_answers(api)

    for column in ("volatility", "range"):
        assert symbols(api, sort=f"-{column}") == ["WILD", "MID", "CALM", "NEW"]
        assert symbols(api, sort=column) == ["CALM", "MID", "WILD", "NEW"]
    assert symbols(api, sort="next_report") == ["MID", "CALM", "NEW", "WILD"]
    for column in SORTED_BY:
        whole = symbols(api, sort=f"-{column}")
        assert [symbols(api, sort=f"-{column}", offset=n, limit=2) for n in (0, 2)] == [
            whole[:2],
            whole[2:],
        ]
        assert [row["ticker"] for row in csv_rows(api, "/overview", sort=f"-{column}")] == whole
    rows = api.read("/overview", sort="three_months")["rows"]
    assert np.all(np.diff([row["past"]["three_months"] for row in rows[:3]]) > 0)
    assert "needs 60" in rows[3]["no_outlook"]

    assert api.read("/overview", filter="%", offset=9) == {"rows": [], "matching": 0, "total": 4}
    assert symbols(api, filter=" iL") == ["WILD"]
    assert "volatility" in problem(api.get("/overview?sort=risk"), 422)


def test_without_a_model_the_figures_are_the_baselines_and_follow_new_bars(start):
    api = start(worker=False)
    walks = {name: random_walk(400, volatility=size) for name, size in VOLATILITIES.items()}
    for symbol, bars in walks.items():
        api.upload(symbol, bars[:-5])
    api.read("/overview", wait=0)
    for symbol, bars in walks.items():
        api.upload(symbol, bars)
    assert_agrees_with_each_tickers_own_answers(api)
