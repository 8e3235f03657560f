import doctest
import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tickcone
from tests.frames.made_up import frame_of, quarterly_reports, two_tickers
from tests.generated import random_walk
from tickcone.models.distribution import BANDS
from tickcone.models.table import MODELS

PRICES = two_tickers(900)
KO = PRICES[PRICES.ticker == "KO"]
PUBLIC = [getattr(tickcone, name) for name in tickcone.__all__ if name.islower()]
PUBLIC += [f for name, f in vars(tickcone.Model).items() if callable(f) and name[0] != "_"]


@pytest.fixture(scope="module")
def model():
    return tickcone.fit(PRICES, reports=quarterly_reports())


@pytest.mark.parametrize("function", PUBLIC, ids=lambda function: function.__name__)
def test_it_documents_each_argument_and_its_example_runs(function, model, tmp_path, monkeypatch):
    for name in inspect.signature(function).parameters.keys() - {"self"}:
        assert f" {name}: " in function.__doc__
    monkeypatch.chdir(tmp_path)
    KO.to_csv("KO.csv", index=False)
    quarterly_reports().to_csv("reports.csv", index=False)
    names = {"tickcone": tickcone, "prices": PRICES, "model": model}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


def test_using_it_loads_no_service_and_writes_nothing(tmp_path):
    script = (
        "import sys, tickcone, pandas as pd;"
        "closes = pd.Series(range(100, 400), pd.bdate_range('2020-01-01', periods=300), name='A');"
        "tickcone.fit(closes).forecast(closes);"
        "print({'app', 'sqlalchemy', 'fastapi', 'starlette', 'yfinance'} & set(sys.modules))"
    )
    command, env = [sys.executable, "-B", "-c", script], {"HOME": str(tmp_path)}
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (result.stdout, list(tmp_path.iterdir())) == ("set()\n", []), result.stderr


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_forecasts_as_it_did(name, tmp_path):
    model = tickcone.fit(PRICES, name, quarterly_reports())
    model.save(tmp_path / "model")
    loaded = tickcone.load(tmp_path / "model")
    assert list(model.forecast(PRICES)) == ["ticker", "date", "horizon", *BANDS, "volatility"]
    assert_frame_equal(loaded.forecast(PRICES, 365), model.forecast(PRICES, 365), check_exact=True)


@pytest.mark.parametrize("content", [b"", b"Date,Close", b"PK\x03\x04 cut short"])
def test_another_file_is_not_taken_for_a_model(content, tmp_path):
    (tmp_path / "model.npz").write_bytes(content)
    with pytest.raises(tickcone.BadInput, match="not a model"):
        tickcone.load(tmp_path / "model.npz")


def test_a_ticker_s_forecast_is_the_same_alone_as_among_those_of_the_fit(model):
    assert_frame_equal(model.forecast(KO), model.forecast(PRICES).query("ticker == 'KO'"))


def test_a_short_ticker_is_left_out_with_a_warning_and_refused_alone(model):
    short = frame_of(random_walk(30), "NEW")
    with pytest.warns(tickcone.TickconeWarning, match="NEW has 30 days"):
        assert len(model.forecast(pd.concat([KO, short]))) == 10
    with pytest.raises(tickcone.BadInput, match="NEW has 30 days"):
        model.forecast(short)


def test_odds_and_levels_are_two_readings_of_one_distribution(model):
    end = model.forecast(KO, until="2024-07-14", levels=[0.003, 0.3]).iloc[-1]
    assert (end.date, end.horizon) == (pd.Timestamp("2024-07-12"), 9)  # 4 July is a holiday.
    for column, level in (("q0.003", 0.003), ("lo80", 0.1), ("q0.3", 0.3), ("hi95", 0.975)):
        assert model.odds(KO, end[column], 9).close_below[0] == pytest.approx(level)


def test_the_next_report_is_given_expected_or_unknown(model):
    given, unknown = model.next_reports(PRICES).itertuples()
    assert (str(given.date.date()), given.confirmed) == ("2024-07-09", True)
    assert pd.isna(unknown.date)
    expected = model.next_reports(KO, reports=quarterly_reports()[:-1]).iloc[0]
    assert (expected.date, expected.confirmed, expected.source) == (given.date, False, "rhythm")


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda model: model.forecast(KO, 366), "days"),
        (lambda model: model.forecast(KO, 2.5), "days"),
        (lambda model: model.forecast(KO, 5, until="2024-07-12"), "only one"),
        (lambda model: model.forecast(KO, until="2024-06-30"), "from 2024-07-01"),
        (lambda model: model.forecast(KO, until="07/08/2024"), "until must be a date"),
        (lambda model: model.forecast(KO, levels=[5, 95]), "fractions"),
        (lambda model: model.odds(KO, np.nan), "above zero"),
        (lambda model: model.odds(KO, {"PEP": 5}), "name tickers"),
        (lambda _: tickcone.fit(KO, "arima"), "Choose from lstm"),
        (lambda _: tickcone.fit(KO, seed=-1), "seed"),
        (lambda _: tickcone.fit(KO, reports=quarterly_reports(timing="noon")), "row 0: The timing"),
        (lambda _: tickcone.fit(KO, reports=quarterly_reports()[["ticker"]]), "'date'"),
    ],
)
def test_a_bad_argument_is_refused_by_name(model, ask, cause):
    with pytest.raises(tickcone.BadInput, match=cause):
        ask(model)


def test_a_later_ticker_beside_it_changes_nothing_and_a_lost_market_is_told(model):
    coin = frame_of(random_walk(400, calendar="24/7", end="2024-06-29"), "BTC-USD")
    assert_frame_equal(
        model.forecast(pd.concat([KO, coin]))[10:].reset_index(drop=True), model.forecast(KO)
    )
    with pytest.warns(tickcone.TickconeWarning, match="such as PEP"):
        model.forecast(frame_of(random_walk(900, end="2024-08-30"), "KO"))


def test_reports_that_match_no_ticker_are_told():
    with pytest.warns(tickcone.TickconeWarning, match="No report date is for UNNAMED"):
        tickcone.fit(KO.drop(columns="ticker"), "ewma", quarterly_reports())
