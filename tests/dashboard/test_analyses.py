"""Training, factors and the record say no more than they know."""

from datetime import date, timedelta

import numpy as np
import pytest
from playwright.sync_api import expect
from sqlalchemy import insert

from app.db.tables import observations
from app.services.factor_data.stored import ECONOMY
from tests.generated import random_walk
from tests.service import problem


def test_a_cancelled_training_stays_cancelled(idle, visit):
    idle.upload("ACME", random_walk(300))
    tab = visit(idle, "/#/ticker/ACME")
    tab.expected_statuses = {422}
    tab.field("Model").select_option("classic")
    tab.button("Cancel: Training Classic LSTM ACME").click()
    tab.sees("training was cancelled")
    tab.page.reload()
    tab.sees("training was cancelled")
    assert "cancelled" in problem(idle.get("/tickers/ACME/odds?model=classic&price=9"), 422)
    assert [job["state"] for job in idle.read("/jobs", kind="classic")["jobs"]] == ["cancelled"]

    tab.button("Train it").click()
    expect(tab.button("Cancel: Training Classic LSTM ACME")).to_be_visible()
    tab.button("Show the EWMA baseline meanwhile").click()
    tab.sees("Likely close on")

    asked = idle.post("/models", json={"model": "classic", "tickers": ["ACME"]}).json()
    assert idle.read("/tickers/ACME/forecast", model="classic", wait=0)["id"] == asked["id"]


def test_training_and_backtests_show_their_steps_age_period_and_doubt(lite, visit):
    bars = random_walk(900)
    lite.upload("ACME", bars[:-1])
    lite.upload("LONG", random_walk(9000, seed=1, volatility=0.005))
    lite.upload("MORE", random_walk(9000, seed=2, volatility=0.005))
    lite.upload("MOST", random_walk(4000, seed=3, volatility=0.005))
    lite.result("/models", {"model": "classic", "tickers": ["ACME"]})
    lite.upload("ACME", bars)
    model = lite.read(f"/models/{lite.read('/tickers/ACME/forecast', wait=110)['model_id']}")
    assert model["steps"] > len(model["loss_curve"]) == 100

    tab = visit(lite, "/#/ticker/ACME/training?period=6M")
    curves = tab.traces("Training curves").values()
    assert [curve["x"][-1] for curve in curves] == [model["steps"], model["validation_steps"]]
    drawn = tab.traces("Closes")["Actual"]["x"]
    lines = lite.get(tab.link("Actual against predicted as CSV").get_attribute("href")).text.split()
    assert [line.split(",")[2] for line in lines[1:]] == drawn
    assert drawn[0] == "2023-12-28"

    tab.field("Classic LSTM").check()
    tab.sees("It serves this ticker alone")
    tab.button("Train it again").click()
    expect(tab.page.get_by_text("This model is out of date")).to_have_count(0)

    lite.result("/backtests", {"start": "2023-09-01", "model": "ewma", "refit": "never"})
    tab.page.goto(f"{lite.url}/#/record?ticker=MORE")
    expect(tab.field("Ticker")).to_have_value("MORE")
    tab.field("Test from").fill("2023-09-01")
    tab.field("Model").select_option("ewma")
    tab.button("Start").click()
    expect(tab.field("Backtest")).to_have_value("2")
    expect(tab.field("Ticker")).to_have_value("")

    marks = tab.traces("How often the ranges held")["80% range"]
    assert (marks["marker"]["symbol"][0], marks["marker"]["symbol"][-1]) == (
        "circle",
        "circle-open",
    )
    assert marks["text"][0] == f"{marks['y'][0]:.1%}"
    chart = tab.page.get_by_role("img", name="How often the ranges held")
    expect(chart).to_contain_text("20 daystoo littledata")
    low, high = chart.evaluate("chart => chart.layout.yaxis.range")
    assert low == pytest.approx(min(0.77, *marks["y"]), abs=0.03)
    assert high < 1.03


def test_factors_tell_their_period_and_draw_no_split_that_the_data_cant_support(idle, visit):
    idle.upload("ACME", random_walk(1000))
    rng, days = np.random.default_rng(0), [date(2020, 1, 1) + timedelta(91 * n) for n in range(18)]
    # Two figures that hardly move can stand in for each other, and the filings stop early.
    figures = [
        {"ticker": owner, "series": name, "known_on": day, "value": 5 + 1e-4 * rng.normal()}
        for owner, name, known in ((ECONOMY, "rate", days), ("ACME", "earnings", days[:13]))
        for day in known
    ]
    idle.call(lambda ctx: ctx.db.execute(insert(observations).values(figures)))
    report = idle.read("/tickers/ACME/factors")
    assert max(abs(one["macro"]) for one in report["contributions"]) > 1000
    assert "can't support a split of any quarter" in report["split_note"]

    tab = visit(idle, "/#/ticker/ACME/factors?period=2Y")
    tab.sees("Fitted from 1 Apr 2022 to 1 Feb 2024.")
    tab.sees("ends on 1 Feb 2024 and not 28 Jun 2024, since the stored figures for earnings")
    tab.sees("can't support a split of any quarter")
    assert list(tab.traces("Each quarter's move")) == ["Can't be split", "Whole move"]
