import re

import numpy as np
from playwright.sync_api import expect

from app.schemas.model_names import ON_DEMAND
from tests.generated import as_csv, bars_of, random_walk, trading_days
from tests.service import ok
from tickcone.models.table import MODELS


def test_the_horizon_is_days_or_a_date_and_the_table_takes_further_levels(idle, visit):
    idle.upload("ACME", random_walk(300))
    tab = visit(idle, "/#/ticker/ACME?days=20")
    tab.expected_statuses = {422}
    tab.field("Or until").fill("2024-08-04")
    tab.sees("Likely close on 2 Aug 2024")
    expect(tab.field("Days ahead")).to_have_value("")
    tab.field("Further levels, in %").fill("30%, 0.7")
    tab.page.keyboard.press("Enter")
    tab.page.reload()

    asked = {"until": "2024-08-04", "levels": "0.007,0.3", "wait": 0}
    end = idle.read("/tickers/ACME/forecast", **asked)["points"][-1]
    swing = f"±{end['volatility']:.1%}"
    rows = tab.panel("Day by day").get_by_role("row")
    expect(rows.first).to_contain_text("0.7% level30% level")
    expect(rows.last.get_by_role("cell")).to_contain_text(
        [*(f"{price:.2f}" for price in end["quantiles"].values()), swing]
    )
    expect(tab.panel("Price and forecast")).to_contain_text(f"Volatility{swing}")

    tab.field("Further levels, in %").fill("100")
    tab.page.keyboard.press("Enter")
    tab.sees("“100” is not a level")
    tab.field("Or until").fill("2030-01-01")
    tab.sees("Choose a date from 1 Jul 2024 to")
    tab.field("Days ahead").fill("365")
    tab.page.keyboard.press("Enter")
    expect(tab.button("Show all 365 rows")).to_be_visible()
    expect(rows).to_have_count(21)
    tab.button("Show all 365 rows").press("Enter")
    expect(rows).to_have_count(366)
    expect(tab.field("Or until")).to_have_value("")
    assert "until" not in tab.page.url


def test_a_pause_in_trading_is_told_without_blaming_the_model(idle, visit):
    days = np.delete(trading_days(305), slice(280, 285))
    idle.upload("HALT", bars_of(random_walk(300).close, days))
    tab = visit(idle, "/#/ticker/HALT")
    note = tab.page.locator(".note").filter(has_text="no trade on the 5 trading days")
    expect(note).to_contain_text(re.compile("from a baseline.*takes over.*May 2024"))
    tab.field("Model").select_option("fixed_band")
    expect(note).to_have_text(re.compile(r"^HALT has no trade.*calm ones\.$"))


def test_a_refusal_is_explained_once_and_in_the_watchlist(idle, visit):
    idle.upload("^IRX", bars_of(random_walk(100).close / 500))
    weekly = bars_of(random_walk(100).close, trading_days(500)[::5])
    # A file of nothing but weekly prices is refused at once.
    for part in np.array_split(np.arange(100), 50):
        ok(idle.post("/tickers/WEEK/prices", content=as_csv(weekly[part])))
    tab = visit(idle)
    tab.expected_statuses = {422}
    expect(tab.row("WEEK")).to_contain_text("No rangePrices are not daily")
    tab.link("A yield near zero").click()
    tab.sees("No forecast. ^IRX moves like a yield")
    tab.settle()
    expect(tab.page.get_by_text("moves like a yield")).to_have_count(1)
    assert tab.traces("Daily prices")["Price"]


def test_models_train_on_demand_from_either_tab(lite, visit):
    for seed, symbol in enumerate(["ACME", "BOLT"]):
        lite.upload(symbol, random_walk(1400, seed))
    formulas = [MODELS[name] for name in ON_DEMAND if MODELS[name].is_baseline]
    tab = visit(lite, "/#/ticker/ACME/training")
    for model in formulas:
        tab.field(model.title).check()
        tab.sees(f"{model.title} has not been trained for ACME")
        tab.button("Train it now").click()
        tab.sees("it has no training curve")
        assert tab.traces("Closes")["Predicted"]
    assert {one["ticker"] for one in lite.read("/models")["models"]} == {None, "ACME"}

    tab.page.goto(f"{lite.url}/#/ticker/BOLT")
    for model in formulas:
        tab.field("Model").select_option(model.name)
        tab.sees(f"Model: {model.title}")
        tab.settle()


def test_a_backtest_shows_its_situations_and_its_odds_if_it_has_them(lite, visit):
    lite.upload("ACME", random_walk(1400))
    lite.result("/backtests", {"start": "2023-06-01", "refit": "never"})
    backtest = lite.read("/backtests/1")
    tab = visit(lite, "/#/record")
    assert len(tab.traces("Error saved beside the baselines")) == 4

    score = next(one for one in backtest["pooled"] if one["forecaster"] == backtest["model"])
    by_situation = tab.page.get_by_role("table", name="Scores by situation")
    expect(by_situation.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(
        [f"{score[name]:.1%}" for name in ("calm_cover80", "wild_cover80", "under_median")]
    )
    tab.field("5").check()
    touches = [
        one for one in backtest["odds"] if (one["horizon"], one["event"]) == (5, "touch_below")
    ]
    row = tab.page.get_by_role("row", name="Touched a lower price")
    expect(row.get_by_role("cell")).to_contain_text([f"{one['happened']:.1%}" for one in touches])

    unmeasured = dict.fromkeys(("calm_cover80", "wild_cover80", "under_median"))
    old = backtest | {"odds": [], "pooled": [one | unmeasured for one in backtest["pooled"]]}
    tab.page.route("**/backtests/1?*", lambda route: route.fulfill(json=old))
    tab.page.reload()
    tab.settle()
    expect(tab.panel("Backtested").get_by_role("table")).to_have_count(1)
