from dataclasses import replace

import numpy as np
import pytest

from app.services.forecasting import registry
from app.services.forecasting.choice import choose
from app.services.forecasting.serving import Served
from app.services.series import load_series
from tests.generated import bars_of, random_walk, scaled
from tests.service import ok, problem
from tickcone.evaluation.evidence import assess
from tickcone.models.baselines import Ewma
from tickcone.models.distribution import BANDS
from tickcone.models.history import history_of
from tickcone.models.market import market_of
from tickcone.models.table import MODELS
from tickcone.prices.bars import Bars


def test_a_burst_of_new_bars_queues_one_training(start, database_url):
    api = start(database_url, worker=False)
    for seed in range(3):
        api.upload(f"T{seed}", random_walk(100, seed))
    assert [job["kind"] for job in api.read("/jobs")["jobs"]] == ["train"]


def test_models_survive_a_restart_and_a_seed_repeats(start, database_url):
    api = start(database_url)
    api.upload("ACME", random_walk(800))
    api.settle()
    first = api.read("/tickers/ACME/forecast", model="lstm")
    restarted = start(database_url, worker=False)
    assert restarted.read("/tickers/ACME/forecast", model="lstm", wait=0) == first

    for seed, same in ((0, True), (1, False)):
        model_id = api.result("/models", {"seed": seed})["id"]
        again = restarted.read("/tickers/ACME/forecast", model="lstm")
        assert (again["model_id"], again["points"] == first["points"]) == (model_id, same)
    api.result("/models")
    assert len(api.read("/models")["models"]) == 3


def test_a_forecast_starts_from_the_newest_bar_before_any_retraining(start):
    bars, api = random_walk(800), start()
    api.upload("ACME", bars[:-1])
    api.settle()
    api.stop()
    api = start(worker=False)
    api.upload("ACME", bars)
    api.upload("NEW", random_walk(400, 1))
    acme, new = api.read("/forecast", model="lstm")["forecasts"]
    assert (acme["as_of"], acme["last_close"]) == ("2024-06-28", bars.close[-1])
    assert new["model_id"] == acme["model_id"]
    assert new["evidence"]["windows"] > 0


def test_evidence_is_for_the_days_asked(lite):
    lite.upload("ACME", random_walk(800))
    for days in (1, 7, 10, 250):
        forecast = lite.read("/tickers/ACME/forecast", days=days, model="lstm")
        assert len(forecast["points"]) == forecast["evidence"]["horizon"] == days
        assert forecast["evidence"]["windows"] == max(200 - days, 0)
    assert forecast["evidence"]["verdict"] == "too_little_data"
    problem(lite.get("/forecast?days=366"), 422)


def test_training_has_the_evidence_of_twenty_days_ready(start, monkeypatch):
    api = start()
    api.upload("ACME", random_walk(1600))
    api.settle()
    series, model = api.call(load_series, "ACME"), api.call(registry.newest, "lstm", "ACME")
    market, _ = api.call(registry.market_for, model)
    monkeypatch.delattr("app.services.forecasting.choice.assess")
    for days in (2, 7, 19):
        (expected,) = assess(model.validator, history_of(series), market, model.cut, [days])
        evidence = api.read("/tickers/ACME/forecast", days=days, model="lstm")["evidence"]
        assert {name: evidence[name] for name in vars(expected)} == pytest.approx(vars(expected))
    shown = api.read(f"/models/{model.id}")["validation"]
    assert [one["horizon"] for one in shown] == [1, 5, 10, 20]


def test_the_stored_market_serves_only_until_the_pool_changes(start):
    def serves_the_stored_one(api):
        model = api.call(registry.newest, "lstm", "ACME")
        market, _ = api.call(registry.market_for, model)
        expected = market_of([history_of(api.call(load_series, "ACME"))])
        np.testing.assert_equal(vars(market), vars(expected))
        return market is model.market

    bars, api = random_walk(800), start()
    api.upload("ACME", bars[:-1])
    api.settle()
    api.stop()
    api = start(worker=False)
    assert serves_the_stored_one(api)
    api.upload("ACME", bars)
    assert not serves_the_stored_one(api)


def test_too_little_history_is_skipped_with_the_reason(lite):
    lite.upload("TINY", random_walk(20))
    lite.upload("SHORT", random_walk(62))
    report = lite.read("/forecast")
    assert "20 days of prices" in report["skipped"][0]["reason"]
    (short,) = report["forecasts"]
    assert short["model"] == "ewma"
    assert "could not be trained" in short["note"]
    assert "could not be trained" in problem(lite.get("/tickers/SHORT/forecast?model=lstm"), 422)
    assert lite.job("/models")["state"] == "failed"


def test_an_answer_given_while_training_says_so_and_is_not_kept(start):
    api = start(worker=False)
    api.upload("ACME", random_walk(800))
    assert api.read("/tickers/ACME/forecast", wait=0)["model"] == "ewma"
    assert api.get("/forecast?wait=0").headers["cache-control"] == "no-store"
    waiting = api.get("/tickers/ACME/forecast?model=lstm&wait=0")
    assert (waiting.status_code, waiting.json()["kind"]) == (202, "train")


def test_auto_drops_an_lstm_that_is_clearly_worse(lite):
    class Overconfident:
        def predict(self, *arguments):
            return Ewma().predict(*arguments) / 20

    lite.upload("ACME", random_walk(1200))
    lite.settle()
    series = lite.call(load_series, "ACME")
    served = Served(replace(lite.call(registry.newest, "lstm", "ACME"), validator=Overconfident()))
    assert choose(series, history_of(series), served, "lstm", 1).assessment.verdict == "worse"
    assert choose(series, history_of(series), served, "auto", 1).forecaster.name == "ewma"


def test_simulated_tickers_never_touch_the_real_model(lite):
    lite.upload("ACME", random_walk(800))
    before = lite.read("/tickers/ACME/forecast")
    created = lite.post("/simulations", json={"symbol": "one", "days": 700, "seed": 3})
    assert (created.status_code, created.headers["location"]) == (201, "/tickers/SIM-ONE")
    problem(lite.post("/simulations", json={"symbol": "SIM-ONE"}), 409)
    ok(lite.post("/simulations", json={"symbol": "SIM-TWO", "days": 700, "seed": 3}))
    assert lite.closes("SIM-ONE") == lite.closes("SIM-TWO")
    lite.settle()
    assert lite.read("/tickers/ACME/forecast") == before
    model = lite.read(f"/models/{lite.read('/tickers/SIM-ONE/forecast', model='lstm')['model_id']}")
    assert [one["ticker"] for one in model["trained_on"]] == ["SIM-ONE", "SIM-TWO"]


def test_classic_trains_on_demand_and_shows_its_validation(api):
    bars = random_walk(600)
    api.upload("ACME", bars)
    forecast = api.read("/tickers/ACME/forecast", model="classic", wait=110)
    assert forecast["model"] == "classic"
    model = api.read(f"/models/{forecast['model_id']}")
    series = model["validation_series"]
    assert [point["actual"] for point in series] == bars.close[451:].tolist()
    errors = [abs(np.log(point["actual"] / point["predicted"])) for point in series]
    assert model["validation"][0]["mae"] == pytest.approx(np.mean(errors), rel=1e-4)
    assert model["loss_curve"]


def test_a_price_that_never_moves_claims_nothing(lite):
    dates = random_walk(700).date
    lite.upload("FLAT", Bars(dates, *np.ones((5, 700))))
    forecast = lite.read("/tickers/FLAT/forecast")
    assert forecast["evidence"]["verdict"] == "too_little_data"
    assert forecast["points"][-1]["hi95"] == pytest.approx(1, abs=0.02)


def test_a_range_too_wide_to_mean_anything_is_refused(lite):
    bars = random_walk(300)
    lite.upload("WILD", bars.merged_with(scaled(bars[-20:], 10)), screen=False)
    response = lite.get("/tickers/WILD/forecast?model=classic&days=250&wait=110")
    assert "too wild" in problem(response, 422)


def test_ewma_never_beats_itself(lite):
    lite.upload(
        "ACME",
        bars_of(
            100 * np.exp(np.cumsum(np.repeat([0.001, 0.03] * 8, 80) * (-1) ** np.arange(1280)))
        ),
    )
    for days in (1, 2, 5, 10):
        evidence = lite.read("/tickers/ACME/forecast", model="ewma", days=days)["evidence"]
        assert (evidence["baseline"], evidence["verdict"]) == ("ewma", "no_better")


def test_the_forecast_stored_at_training_is_the_one_computed_and_goes_with_its_data(start):
    api, peer = start(), random_walk(800, 1)
    api.upload("ACME", random_walk(800))
    api.upload("PEER", peer[:-3])
    api.settle()
    api.stop()
    api = start(worker=False)

    def tenth_day(days):
        point = api.read("/tickers/ACME/forecast", model="lstm", days=days)["points"][9]
        return [point[band] for band in BANDS]

    assert api.sql("SELECT COUNT(*) FROM models WHERE pool_digest IS NULL") == [(0,)]
    before = tenth_day(10)
    assert before == pytest.approx(tenth_day(30), rel=1e-12)  # Only 20 days are stored.
    api.upload("PEER", scaled(peer[-3:], 0.8))
    assert before != tenth_day(10) == pytest.approx(tenth_day(30), rel=1e-12)


@pytest.mark.parametrize("model", MODELS)
def test_every_model_of_the_table_is_served_and_follows_new_bars(lite, model):
    bars = random_walk(1100)
    lite.upload("ACME", bars[:-1])
    lite.upload("PEER", random_walk(1100, 1))
    before = lite.read("/tickers/ACME/forecast", model=model, wait=110)
    assert (before["model"], before["evidence"]["windows"] > 200) == (model, True)
    end = before["points"][-1]
    assert np.log(end["hi80"] / end["lo80"]) == pytest.approx(2.563 * 0.015 * 10**0.5, rel=0.4)

    lite.upload("ACME", bars)
    lite.settle()
    after, peer = lite.read("/forecast", model=model, wait=110)["forecasts"]
    assert (after["as_of"], peer["model"]) == ("2024-06-28", model)
    if MODELS[model].learns_from != "nothing":
        assert after["model_id"] > before["model_id"]
        assert lite.read(f"/models/{after['model_id']}")["kind"] == model
        assert (after["model_id"] == peer["model_id"]) == (MODELS[model].learns_from == "pool")
