"""The whole distribution over HTTP, and its equality with the library's."""

import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tickcone
from tests.generated import as_csv, random_walk
from tests.models.test_ordinary import PAUSED
from tests.service import problem


@pytest.fixture
def acme(lite):
    lite.upload("ACME", random_walk(800))
    return lite


def test_odds_levels_and_bands_agree(acme):
    forecast = acme.read("/tickers/ACME/forecast", until="2024-07-14", levels="0.01,0.3")
    end = forecast["points"][-1]
    assert (end["date"], forecast["evidence"]["horizon"]) == ("2024-07-12", 9)
    assert end["volatility"] == pytest.approx(0.015 * 3, rel=0.2)
    for price, level in ((end["quantiles"]["0.01"], 0.01), (end["lo80"], 0.1), (end["hi50"], 0.75)):
        odds = acme.read("/tickers/ACME/odds", price=price, until="2024-07-14")
        assert (odds["close_below"], odds["close_above"]) == pytest.approx((level, 1 - level))
        assert 1.5 < odds["touch"] / min(level, 1 - level) < 3
    assert (odds["date"], odds["evidence"]) == (end["date"], forecast["evidence"])
    assert "quantiles" not in acme.read("/tickers/ACME/forecast", days=365)["points"][364]


def test_a_bad_question_is_refused_with_the_cause(acme):
    for query, cause in {
        "odds": "price",
        "odds?price=0": "price",
        "odds?price=nan": "price",
        "odds?price=5&days=5&until=2024-07-12": "only one",
        "forecast?until=2024-06-28": "from 2024-07-01",
        "forecast?until=2030-01-01": "365 trading days",
        "forecast?levels=95": "levels",
    }.items():
        assert cause in problem(acme.get(f"/tickers/ACME/{query}"), 422), query
    for price in (1e-300, 1e300):
        assert acme.read("/tickers/ACME/odds", price=price)["touch"] < 1e-9


def test_a_forecast_tells_of_a_halt_and_of_knowing_no_report_dates(lite):
    lite.upload("HALT", PAUSED["a halt"])
    forecast = lite.read("/tickers/HALT/forecast")
    end = forecast["points"][-1]
    assert np.log(end["hi80"] / end["lo80"]) / 2 == pytest.approx(0.08, abs=0.02)
    assert "20 trading days" in forecast["note"]
    assert forecast["next_report"] is None
    assert forecast["report_note"].startswith("No report dates are known")


def test_the_library_gives_the_numbers_that_the_api_gives(lite, tmp_path):
    for seed, (symbol, calendar) in enumerate(
        {"KO": "XNYS", "PEP": "XNYS", "Z.SW": "XSWX"}.items()
    ):
        bars = random_walk(900, seed, calendar=calendar)
        (tmp_path / f"{symbol}.csv").write_bytes(as_csv(bars))
        lite.upload(symbol, bars)
    lite.settle()
    backtest = lite.result("/backtests", {"start": "2024-01-01", "horizons": [1, 10]})["id"]
    prices = tickcone.read_prices(tmp_path)
    model, tested = tickcone.fit(prices), tickcone.backtest(prices, "2024-01-01", [1, 10])
    questions = {
        "/forecast?model=lstm&days=30&levels=0.01": model.forecast(prices, 30, [0.01]),
        "/tickers/KO/odds?model=lstm&price=60": model.odds(prices, {"KO": 60}),
        "/tickers/KO/trend?": tickcone.trend(prices).query("ticker == 'KO'"),
        "/pca?": tickcone.pca(prices).drop(columns=["reading", "frequency"]),
        "/tickers/KO/pca?": tickcone.pca(prices[prices.ticker == "KO"]).drop(columns="reading"),
        f"/backtests/{backtest}?": tested.scores,
        f"/backtests/{backtest}/rows?": tested.rows,
    }
    for path, ours in questions.items():
        served = pd.read_csv(io.StringIO(lite.get(f"{path}&format=csv").text))
        as_text = pd.read_csv(io.StringIO(ours.to_csv(index=False)))
        assert_frame_equal(as_text, served[list(ours)], rtol=1e-9, obj=path)
