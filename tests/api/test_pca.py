from dataclasses import replace

import numpy as np
import pytest

from app.schemas.pca import WatchlistPcaQuery
from app.services.callers import Caller, CallerLeft, working_for
from app.services.pca import watchlist_pca
from tests.api.test_regression import csv_rows
from tests.generated import bars_of, random_walk
from tests.service import ok, problem
from tickcone import limits
from tickcone.stats.readings import reading_of
from tickcone.stats.window import Window


def upload_sectors(api, count=900):
    """Four tickers with a market in common, in two pairs that move against each other."""
    rng = np.random.default_rng(0)
    market, sector = rng.normal(size=(2, count))
    closes = {}
    for symbol, side in {"CHIP": 1, "CODE": 1, "GAS": -1, "OIL": -1}.items():
        steps = 0.01 * (market + 0.7 * side * sector + 0.3 * rng.normal(size=count))
        closes[symbol] = 100 * np.exp(steps.cumsum())
        api.upload(symbol, bars_of(closes[symbol]))
    return np.diff(np.log(list(closes.values())))


def test_a_tickers_components_are_those_of_its_correlation_matrix(start, database_url):
    api, bars = start(database_url, worker=False), replace(random_walk(200), volume=np.ones(200))
    api.upload("ACME", bars)
    pca = api.read("/tickers/ACME/pca", columns="date,open,close")
    values = np.linalg.eigvalsh(np.corrcoef([bars.date.astype(float), bars.open, bars.close]))
    assert [one["eigenvalue"] for one in pca["components"]] == pytest.approx(values[:0:-1])
    assert (pca["observations"], pca["retained"]) == (200, pytest.approx(1))
    rows = csv_rows(api, "/tickers/ACME/pca", columns="date,close")
    assert [(row["ticker"], row["variable"]) for row in rows[:2]] == [
        ("ACME", "date"),
        ("ACME", "close"),
    ]
    assert "volume is constant" in problem(api.get("/tickers/ACME/pca"), 422)


def test_the_watchlist_shows_its_market_its_sectors_and_a_portfolios_risk(start, database_url):
    api = start(database_url, worker=False)
    returns = upload_sectors(api)
    pca = api.read("/pca", components=4, weights="chip:0.5,OIL:-0.5")
    assert (pca["frequency"], pca["dates"][0]) == ("daily", "2021-06-29")
    returns = returns[:, -pca["observations"] :]
    market, sector, *_ = components = pca["components"]
    values = np.linalg.eigvalsh(np.corrcoef(returns))[::-1]
    assert [one["eigenvalue"] for one in components] == pytest.approx(values, abs=1e-10)
    assert market["reading"].startswith("All move together")
    sides = [set(side.split(" and ")) for side in sector["reading"].rstrip(".").split(" against ")]
    assert sorted(sides, key=min) == [{"CHIP", "CODE"}, {"GAS", "OIL"}]
    assert sector["risk_share"] > 0.85
    assert sum(one["risk_share"] for one in components) == pytest.approx(1)
    assert pca["portfolio_volatility"] == pytest.approx((returns[0] - returns[3]).std(ddof=1) / 2)
    pair = api.read("/pca", tickers="OIL,CHIP", weights="-1,1")
    assert pair["portfolio_volatility"] == pytest.approx(2 * pca["portfolio_volatility"])
    for weights, used in {
        "CHIP:0.3,OIL:0.2": [0.3, 0.2],
        "CHIP:1300,OIL:-300": [1.3, -0.3],
    }.items():
        answer = api.read("/pca", weights=weights)
        assert list(answer["weights"].values()) == used
        assert answer["portfolio_volatility"] == pytest.approx((used @ returns[[0, 3]]).std(ddof=1))
    assert len(csv_rows(api, "/pca")) == 4 * 3
    assert len(csv_rows(api, "/pca", table="scores")) == pca["observations"]


def test_short_stopped_and_simulated_tickers_are_excluded_and_change_nothing(start):
    api = start(worker=False)
    upload_sectors(api)
    before = api.read("/pca")
    api.upload("NEW", random_walk(700))
    api.upload("GONE", random_walk(900, end="2024-02-01"))
    ok(api.post("/simulations", json={"symbol": "SIM-A", "days": 2000}))
    after = api.read("/pca")
    assert [one["ticker"] for one in after["excluded"]] == ["GONE", "NEW", "SIM-A"]
    assert after["components"] == before["components"]
    assert "NEW" in api.read("/pca", start="2023-01-01")["variables"]
    assert "doesn't span" in problem(api.get("/pca?weights=NEW:1"), 422)


def test_different_closing_times_make_it_weekly(start):
    api = start(worker=False)
    api.upload("ACME", random_walk(300))
    api.upload("BTC-USD", random_walk(500, seed=1, calendar="24/7"))
    weekly, daily = api.read("/pca"), api.read("/pca", frequency="daily")
    assert (weekly["frequency"], daily["observations"]) == ("weekly", 299)
    assert np.is_busday(weekly["dates"], weekmask="Fri").all()


def test_impossible_requests_name_their_cause(start, monkeypatch):
    api = start(worker=False)
    assert "needs two tickers" in problem(api.get("/pca"), 422)
    upload_sectors(api, 100)
    for query, cause in {
        "tickers=OIL": "needs two tickers",
        "components=5": "Use components=4",
        "start=2024-06-27": "at least 3 rows",
        "start=2024-06-22&end=2024-06-23": "at least 3 rows",
        "start=2024-06-22&end=2024-06-23&frequency=weekly": "at least 3 rows",
        "weights=OIL:x": "finite number",
        "weights=OIL:nan": "finite number",
        "weights=OIL:0": "not all zero",
        "weights=OIL:1,OIL:2": "each holding",
        "weights=1,2": "each holding",
        "weights=NONE:1": "not among",
    }.items():
        assert cause in problem(api.get(f"/pca?{query}"), 422), query
    monkeypatch.setattr(limits, "PCA_NUMBERS", 300)
    assert "components=2" in problem(api.get("/pca?components=3"), 413)
    monkeypatch.setattr(limits, "PCA_VARIABLES", 3)
    assert "at most 3 tickers" in problem(api.get("/pca"), 413)


@pytest.mark.parametrize(
    ("loadings", "reading"),
    [
        ([9, 1, 1, -1, 0, 0], "Mostly A on its own."),
        ([5, 6, 1, 0, 0, 0], "B and A move together, apart from the rest."),
        ([5, 6, 5, 5, 5, 0], "Most move together, led by B, with little part for F."),
        ([9, 8, 7, 6, 5, -4], "A, B, C and 2 others against F."),
    ],
)
def test_loadings_are_read_in_words(loadings, reading):
    assert reading_of(np.array(loadings, float), "ABCDEF") == reading


def test_a_caller_who_left_while_returns_were_lined_up_gets_no_arithmetic(start, monkeypatch):
    api, caller, panel = start(worker=False), Caller(), Window.panel
    upload_sectors(api)

    def leave_meanwhile(window, lineup):
        caller.has_left = True
        return panel(window, lineup)

    async def ask(ctx):
        with working_for(caller):
            return await watchlist_pca(ctx, WatchlistPcaQuery())

    monkeypatch.setattr(Window, "panel", leave_meanwhile)
    with pytest.raises(CallerLeft):
        api.call(ask)
