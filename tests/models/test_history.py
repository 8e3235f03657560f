import gc
import pickle
import weakref
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from tests.models.histories import clustered, every_origin, scaled
from tests.models.test_reports import company
from tickcone.models.history import history_of
from tickcone.models.interface import FitOptions
from tickcone.models.lstm.model import PooledLstm
from tickcone.models.market import NO_MARKET, market_of
from tickcone.models.outlook import day_by_day
from tickcone.prices.reports import Report

POOL = [clustered(seed, 900) for seed in range(3)]


@pytest.fixture(scope="module")
def model():
    return PooledLstm.fit(POOL, None, FitOptions())


def bands(model, history, market=NO_MARKET):
    return model.predict(history, market, every_origin(history), [1, 10])


def test_what_a_history_keeps_serves_no_other_bars_and_no_other_market(model):
    used = clustered(5, 400)
    first, market = bands(model, used), market_of(POOL)
    assert not np.allclose(bands(model, used, market), first)
    np.testing.assert_array_equal(bands(model, used), first)
    noise = np.random.default_rng(0).uniform(1, 1.1, 400)
    np.testing.assert_array_equal(
        bands(model, scaled(used, noise)), bands(model, scaled(clustered(5, 400), noise))
    )


@pytest.mark.parametrize("missing", [0, 3])
def test_a_live_forecast_is_the_same_after_its_evidence(model, missing):
    """With reports missing, the newest bar expects some on days that had none before."""
    series = company(0)
    known = series.reports[: len(series.reports) - missing]
    series = replace(series, reports=[*known, Report(date(2024, 8, 20), "before_open")])
    used = history_of(series)
    bands(model, used)
    np.testing.assert_array_equal(
        day_by_day(model, used, NO_MARKET, 60), day_by_day(model, history_of(series), NO_MARKET, 60)
    )


def test_what_it_keeps_neither_travels_nor_outlives_it(model):
    history = clustered(5, 400)
    size = len(pickle.dumps(history))
    gc.disable()
    try:
        bands(model, history)
        assert len(pickle.dumps(history)) == size
        alive = weakref.ref(history)
        del history
        assert alive() is None
    finally:
        gc.enable()
