import doctest
import inspect

import pandas as pd
import pytest

import tickcone
from tests.frames.made_up import frame_of, two_tickers
from tests.generated import random_walk

PRICES = two_tickers(900)


@pytest.fixture(scope="module")
def model():
    return tickcone.fit(PRICES, "har")


@pytest.mark.parametrize("name", [None, "risk", "stress", "backtest"])
def test_it_documents_each_argument_and_its_example_runs(name, model):
    function = getattr(tickcone.Portfolio, name) if name else tickcone.Portfolio
    for argument in inspect.signature(function).parameters.keys() - {"self"}:
        assert f" {argument}: " in function.__doc__
    names = {"tickcone": tickcone, "prices": PRICES, "model": model}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


def test_every_form_of_holdings_gives_the_tickers_own_forecast(model, tmp_path):
    (file := tmp_path / "held.csv").write_text("Symbol;Quantity\nKO;10\n")
    own = model.forecast(PRICES).query("ticker == 'KO'").lo80.to_numpy()
    for form in (
        {"KO": 10},
        pd.Series({"KO": 10}),
        "10 KO",
        file,
        tickcone.read_holdings(str(file)),
    ):
        risk = tickcone.Portfolio(PRICES, form, cash={"usd": 7}).risk(model)
        assert risk.points.lo80.to_numpy() == pytest.approx(10 * own + 7)


def test_pence_rates_and_what_is_left_out(model):
    london, pound = random_walk(300, 3, calendar="XLON"), random_walk(300, 4, calendar="24/5")
    prices = pd.concat([frame_of(london, "VOD.L"), frame_of(pound, "GBPUSD=X")])
    with pytest.warns(tickcone.TickconeWarning, match="NOPE was left out"):
        portfolio = tickcone.Portfolio(prices, {"VOD.L": 100, "NOPE": 1})
    assert portfolio.value == pytest.approx(london.close[-1] * pound.close[-1])
    assert portfolio.risk(model).excluded.ticker.tolist() == ["NOPE"]


@pytest.mark.parametrize(
    ("holdings", "options", "named"),
    [
        ({"KO": "ten"}, {}, "ten"),
        ({"KO": None}, {}, "KO"),
        ("10 KO", {"currency": "GBp"}, "GBP"),
        (7, {}, "as a file"),
        ("none.csv", {}, "none.csv"),
    ],
)
def test_bad_input_is_named(holdings, options, named):
    with pytest.raises(tickcone.BadInput, match=named):
        tickcone.Portfolio(PRICES, holdings, **options)
