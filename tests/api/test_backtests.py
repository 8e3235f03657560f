import numpy as np
import pandas as pd
import pytest

from tests.generated import random_walk, scaled
from tests.service import problem, until
from tickcone.models.distribution import BANDS
from tickcone.models.table import MODELS


def rows_of(api, body):
    backtest = api.result("/backtests", body)["id"]
    return pd.read_csv(f"{api.url}/backtests/{backtest}/rows?format=csv")


def test_scores_agree_with_the_exported_rows(api):
    bars = random_walk(1200)
    api.upload("ACME", bars)
    api.upload("TINY", random_walk(10))
    rows = rows_of(api, {"start": "2023-06-01", "horizons": [10, 1]})
    assert list(rows) == ["ticker", "origin", "horizon", *BANDS, "actual", "last_close", "target"]
    ten = rows[rows.horizon == 10]
    assert (
        ten.origin.tolist()
        == bars.date[bars.date >= np.datetime64("2023-06-01")].astype(str).tolist()
    )
    graded = ten.dropna()
    assert graded.actual.tolist() == bars.close[-len(graded) :].tolist()

    report = api.read("/backtests/1")
    pooled = {score["forecaster"]: score for score in report["pooled"] if score["horizon"] == 10}
    assert list(pooled) == ["lstm", "fixed_band", "ewma", "garch", "har"]
    assert pooled["lstm"]["windows"] == len(graded) == len(ten) - 10
    assert pooled["lstm"]["cover80"] == pytest.approx(
        graded.actual.between(graded.lo80, graded.hi80).mean()
    )
    assert report["skipped"][0]["ticker"] == "TINY"
    as_json = api.read("/backtests/1/rows", start="2024-06-28")["rows"]
    assert [(row["horizon"], row["median"], row["actual"]) for row in as_json] == [
        (row.horizon, row.median, None) for row in rows.tail(2).itertuples()
    ]


def test_a_backtest_forecasts_as_the_live_model_did(start):
    bars, api = random_walk(900), start()
    api.upload("ACME", bars[:-30])
    api.settle()
    api.stop()
    api = start(worker=False)
    api.upload("ACME", bars[:-20])
    live = api.read("/tickers/ACME/forecast", model="lstm")
    api.upload("ACME", bars)
    rows = rows_of(start(), {"start": str(bars.date[-30]), "horizons": [10]})
    tested = rows.set_index("origin").loc[live["as_of"], list(BANDS)]
    assert tested.tolist() == pytest.approx([live["points"][-1][band] for band in BANDS], rel=1e-6)


def test_rewriting_later_prices_changes_no_earlier_forecast_across_exchanges(lite):
    """From Zurich's close on one day: New York's close of that same day is already the future."""
    zurich, new_york = random_walk(900, 1, calendar="XSWX"), random_walk(900, 2)
    lite.upload("Z.SW", zurich)
    lite.upload("NY", new_york)
    body, day = {"start": "2024-01-01", "horizons": [1, 5]}, np.datetime64("2024-03-12")
    before = rows_of(lite, body)
    lite.upload("Z.SW", zurich.merged_with(scaled(zurich[zurich.date > day], 1.05)), replace=True)
    lite.upload(
        "NY", new_york.merged_with(scaled(new_york[new_york.date >= day], 0.95)), replace=True
    )
    after = rows_of(lite, body)
    known = (before.origin < str(day)) | ((before.origin == str(day)) & (before.ticker == "Z.SW"))
    same = (before[list(BANDS)] == after[list(BANDS)]).all(axis=1)
    assert same.tolist() == known.tolist()


def test_a_currency_sees_nothing_of_the_day_that_its_close_begins(lite):
    pair, stock = random_walk(700, 1, calendar="24/5"), random_walk(700, 2)
    lite.upload("EURUSD=X", pair)
    lite.upload("NY", stock)
    body = {"start": "2024-06-03", "horizons": [1]}
    before = rows_of(lite, body).query("ticker == 'EURUSD=X'")
    pair.high[-1] *= 1.1
    lite.upload("EURUSD=X", pair)
    lite.upload("NY", scaled(stock[-1:], 0.9), replace=True)
    assert rows_of(lite, body).query("ticker == 'EURUSD=X'").equals(before)


@pytest.mark.parametrize("model", [name for name in MODELS if name != "lstm"])
def test_other_models_are_backtested_alike(lite, model):
    lite.upload("ACME", random_walk(900))
    body = {"start": "2024-01-01", "model": model, "refit": "never"}
    report = lite.read(f"/backtests/{lite.result('/backtests', body)['id']}")
    assert sum(score["forecaster"] == model for score in report["pooled"]) == 4


def test_a_running_backtest_starves_nothing_and_can_be_cancelled(api):
    api.upload("ACME", random_walk(8000))
    job = api.post("/backtests", json={"start": "1996-01-01"}).headers["location"]
    until(lambda: api.read(job)["progress"] > 0)
    assert api.job("/tickers/NOPE/refresh")["state"] == "failed"
    assert api.delete(job).json()["state"] == "cancelled"
    api.settle()
    assert api.read(job)["state"] == "cancelled"
    assert api.read("/backtests")["backtests"] == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"start": "2030-01-01"}, 422, "inside the history"),
        ({"start": "2024-01-01", "horizon": [5]}, 422, "horizon"),
        ({"start": "2024-01-01", "tickers": ["NOPE"]}, 404, "NOPE"),
    ],
)
def test_a_bad_backtest_is_refused_at_once(lite, body, status, cause):
    lite.upload("ACME", random_walk(200))
    assert cause in problem(lite.post("/backtests", json=body), status)
