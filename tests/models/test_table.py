"""What every model must do."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.models.histories import clustered, every_origin, scaled
from tickcone.evaluation.scoring import covered, pinball
from tickcone.models.baselines import FixedBand
from tickcone.models.interface import FitOptions
from tickcone.models.market import NO_MARKET
from tickcone.models.returns import outcomes
from tickcone.models.table import MODELS
from tickcone.packing import pack, unpack

HISTORY = clustered(0, 1000)
CUT = HISTORY.bars.date[800]


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param].fit([HISTORY], CUT, FitOptions())


def forecasts(model, history):
    return model.predict(history, NO_MARKET, every_origin(history), [1, 7, 20])


def test_it_comes_back_from_its_arrays(model):
    restored = type(model).from_arrays(unpack(pack(model.to_arrays())))
    np.testing.assert_array_equal(forecasts(restored, HISTORY), forecasts(model, HISTORY))
    assert (np.diff(forecasts(model, HISTORY)) > 0).all()


def test_neither_its_fit_nor_its_forecasts_see_the_future(model):
    noise = np.random.default_rng(0).uniform(1, 2, 1000)
    rewritten = scaled(HISTORY, np.where(HISTORY.bars.date < CUT, 1, noise))
    before = forecasts(model, HISTORY)
    after = forecasts(type(model).fit([rewritten], CUT, FitOptions()), rewritten)
    same = np.isclose(before, after, rtol=1e-9, atol=0).all(axis=(1, 2))
    np.testing.assert_array_equal(same, every_origin(HISTORY) < 800)


def test_har_follows_clustered_volatility_on_a_ticker_that_it_never_saw():
    har = MODELS["har"].fit([clustered(seed, 3000) for seed in range(4)], None, FitOptions())
    other, origins = clustered(9, 4000), np.arange(500, 3990)
    outcome = outcomes(other.bars.close, origins, [1, 10])
    ours, fixed = (one.predict(other, NO_MARKET, origins, [1, 10]) for one in (har, FixedBand()))
    assert (pinball(outcome, ours).mean(0) < 0.96 * pinball(outcome, fixed).mean(0)).all()
    np.testing.assert_allclose(covered(outcome, ours, 80).mean(0), 0.8, atol=0.04)


def test_the_service_and_its_scripts_name_no_model():
    quoted = re.compile(rf"""["'`]({"|".join(MODELS)})["'`]""")
    files = [
        p for p in (Path(__file__).parents[2] / "app").rglob("*") if p.suffix in (".py", ".js")
    ]
    assert len(files) > 100
    assert [path.name for path in files if quoted.search(path.read_text())] == []
