import json
from dataclasses import asdict

import numpy as np
import pytest

from tests.models.histories import (
    MIDNIGHT,
    NEW_YORK,
    clustered,
    dated,
    generated,
    with_columns,
)
from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.errors import BadInput
from tickcone.evaluation.evidence import Assessment, assess, validation_cut
from tickcone.models.baselines import Ewma, FixedBand
from tickcone.models.interface import FitOptions
from tickcone.models.lstm.model import PooledLstm
from tickcone.models.market import market_of


def validated(pool, horizons):
    cut, market = validation_cut(pool), market_of(pool)
    model = PooledLstm.fit(pool, cut, FitOptions(0))
    return [found for history in pool for found in assess(model, history, market, cut, horizons)]


def alone(forecaster, history, since, horizons):
    return assess(forecaster, history, market_of([]), history.bars.date[since], horizons)


def test_one_day_cuts_the_whole_pool_after_three_quarters_of_its_bars():
    long, short = generated(0, 700), generated(1, 100)
    assert validation_cut([long, short]) == long.bars.date[500]
    with pytest.raises(BadInput, match="no prices"):
        validation_cut([])


def test_random_walks_are_seldom_called_better():
    found = validated([generated(seed, 1500) for seed in range(30)], [1, 10])
    for horizon in (1, 10):
        verdicts = [one.verdict for one in found if one.horizon == horizon]
        assert verdicts.count("better") <= 3
        assert "too_little_data" not in verdicts
    assert np.mean([one.loss_vs_baseline for one in found]) < 1.01


def test_planted_clustering_is_called_better():
    found = validated([clustered(seed, 4000) for seed in range(6)], [1])
    assert [one.verdict for one in found].count("better") >= 5


def test_ignoring_the_clustering_is_called_worse():
    (found,) = alone(FixedBand(), clustered(0, 3000), 1000, [1])
    assert (found.verdict, found.baseline) == ("worse", "ewma")


def test_the_figures_are_those_of_the_origins_from_the_given_day():
    history = generated(0, 1000)
    (found,) = alone(FixedBand(), history, 600, [5])
    moves = np.log(history.bars.close[605:] / history.bars.close[600:-5])
    assert (found.windows, found.baseline, found.verdict) == (395, "fixed_band", "no_better")
    assert (found.mse, found.mae) == pytest.approx([np.mean(moves**2), np.abs(moves).mean()])
    assert (found.mae_vs_last_price, found.loss_vs_baseline) == pytest.approx([1, 1])


def test_thin_evidence_says_so():
    history = generated(0, 300)
    thin, none = alone(Ewma(), history, 250, [10, 250])
    assert (thin.verdict, thin.windows) == ("too_little_data", 40)
    assert none == Assessment(250)
    assert alone(Ewma(), history, 299, [1]) == [Assessment(1)]


def test_flat_prices_give_no_verdict_and_no_nan():
    (found,) = alone(Ewma(), with_columns(generated(0, 400), close=5), 100, [1])
    assert json.loads(json.dumps(asdict(found), allow_nan=False))["mae_vs_last_price"] is None
    assert found.verdict == "too_little_data"


@needs_vendor_data
def test_the_five_main_tickers_validate_near_the_last_price_with_bands_that_hold():
    pool = [dated(real_bars(s), MIDNIGHT if s == "BTC-USD" else NEW_YORK) for s in MAIN_TICKERS]
    for found in validated(pool, [1, 10]):
        assert found.mae_vs_last_price == pytest.approx(1, abs=0.05)
        assert 0.72 <= found.cover80 <= 0.88
