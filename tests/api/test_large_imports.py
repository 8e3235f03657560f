"""An import of many tickers is all or nothing, and lets other writers in."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.services import large_results
from app.services.forecasting import backtests
from app.services.prices import imports, staging
from tests.api.test_long_answers import Gate
from tests.generated import long_file, random_walk, scaled
from tests.service import ok, problem, until

WALKS = {f"T{seed}": random_walk(40, seed) for seed in range(8)}


def rows_by_ticker(api):
    return dict(api.sql("SELECT ticker, COUNT(*) FROM stocks GROUP BY ticker"))


@pytest.fixture
def api(start, database_url, monkeypatch):
    monkeypatch.setattr(staging, "_BYTES_AT_ONCE", 0)
    api = start(database_url, worker=False)
    api.upload("T0", WALKS["T0"][5:20])
    api.upload("T7", WALKS["T7"][5:20])
    return api


def test_others_write_meanwhile_even_to_its_tickers_and_a_refusal_leaves_nothing(api, monkeypatch):
    problem(api.post("/prices", content=long_file(WALKS | {"T7": scaled(WALKS["T7"], 3)})), 409)
    assert rows_by_ticker(api) == {"T0": 15, "T7": 15}
    assert api.sql("SELECT ticker FROM staged_series") == []

    gate, apply_file = Gate(monkeypatch, imports, "apply_file"), imports.apply_file
    held = {"T6"}
    plain = gate.function
    monkeypatch.setattr(
        imports,
        "apply_file",
        lambda name, *rest: (apply_file if name in held else plain)(name, *rest),
    )
    with ThreadPoolExecutor(1) as pool:
        file = long_file({symbol: bars[5:] for symbol, bars in WALKS.items()})
        answer = pool.submit(api.post, "/prices", content=file)
        until(lambda: gate.calls)
        assert [one["bars"] for one in api.read("/tickers")["tickers"]] == [15, 15]
        api.upload("T0", WALKS["T0"][:5])
        api.upload("T1", WALKS["T1"][:10])
        gate.open.set()
        inserted = [one["inserted"] for one in ok(answer.result())["tickers"]]
    assert inserted == [20, 30, 35, 35, 35, 35, 35, 20]
    assert rows_by_ticker(api) == dict.fromkeys(WALKS, 35) | {"T0": 40, "T1": 40}
    assert api.closes("T1") == WALKS["T1"].close.tolist()
    assert api.sql("SELECT ticker FROM staged_series") == []


def test_one_that_died_after_its_adoption_is_whole_and_a_worker_writes_its_rows(api, monkeypatch):
    async def died(_stage):
        pass

    monkeypatch.setattr(staging.Stage, "clear", died)
    ok(api.post("/prices", content=long_file({name: bars[1:] for name, bars in WALKS.items()})))
    assert rows_by_ticker(api) == {"T0": 15, "T7": 15}
    api.upload("T7", WALKS["T7"][:1])
    for symbol, bars in WALKS.items():
        assert api.closes(symbol)[-39:] == bars.close[1:].tolist()
    api.call(staging.clear_after_crashes)
    assert rows_by_ticker(api) == dict.fromkeys(WALKS, 39) | {"T7": 40}
    assert api.closes("T0") == WALKS["T0"].close[1:].tolist()
    assert api.sql("SELECT ticker FROM staged_series") == []


def test_a_large_result_counts_only_once_it_is_whole(start, database_url, monkeypatch):
    monkeypatch.setattr(large_results, "_ROWS_AT_ONCE", 2)
    api = start(database_url)
    walks = {symbol: random_walk(220, seed) for seed, symbol in enumerate("ABCDE")}
    ok(api.post("/prices", content=long_file(walks)))
    model = api.read(f"/models/{api.result('/models')['id']}")
    assert {one["ticker"] for one in model["validation"]} == set(walks)

    request = {"start": "2024-06-01", "model": "ewma", "horizons": [1]}
    with monkeypatch.context() as failing:
        failing.setattr(backtests, "write_rest", None)
        assert api.job("/backtests", request)["state"] == "failed"
    assert api.read("/backtests") == {"backtests": []}
    assert api.sql("SELECT COUNT(*) FROM backtest_rows") == [(5,)]
    whole = api.result("/backtests", request)["id"]
    assert api.sql("SELECT backtest_id FROM backtest_rows") == [(whole,)] * 5
    assert {row["ticker"] for row in api.read(f"/backtests/{whole}/rows")["rows"]} == set(walks)
