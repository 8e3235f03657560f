import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from tests.models.histories import MIDNIGHT, NEW_YORK, clustered, dated, generated
from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.errors import BadInput
from tickcone.evaluation.backtest import Plan, walk_forward
from tickcone.evaluation.folds import Fold, fit_fold, folds
from tickcone.evaluation.summary import summarise
from tickcone.models.baselines import Ewma
from tickcone.models.distribution import NORMAL
from tickcone.models.interface import FitOptions, Forecaster
from tickcone.models.lstm.model import PooledLstm
from tickcone.models.market import NO_MARKET, market_of

day = np.datetime64


@dataclass
class Constant(Forecaster):
    median: float

    def quantiles(self, history, market, origins, horizons):
        return np.tile(self.median + 0.02 * NORMAL, (len(origins), len(horizons), 1))


def yearly(start, forecaster):
    return [(fold, forecaster) for fold in folds(day(start), day("2014-12-31"), "yearly")]


def walk(history, fits, horizons, market=NO_MARKET):
    periods = [fold for fold, _ in fits]
    plan = Plan("model", periods, horizons, market=market, shared_fits={"model": fits})
    return walk_forward(plan, "ACME", history)


def by_name(scores, horizon, ticker=None):
    return {s["forecaster"]: s for s in scores if (s["horizon"], s["ticker"]) == (horizon, ticker)}


def test_folds_part_at_new_year_and_cover_both_ends():
    assert folds(day("2018-03-01"), day("2020-01-01"), "yearly") == [
        Fold(day("2018-03-01"), day("2019-01-01")),
        Fold(day("2019-01-01"), day("2020-01-01")),
        Fold(day("2020-01-01"), day("2020-01-02")),
    ]
    assert folds(day("2018-03-01"), day("2020-06-30"), "never") == [
        Fold(day("2018-03-01"), day("2020-07-01"))
    ]
    assert folds(day("2021-01-01"), day("2020-06-30"), "yearly") == []


def test_each_origin_is_forecast_by_the_model_of_its_fold():
    history = generated(0, 400)
    (first, _), (second, _), *_ = yearly("2010-01-01", None)
    found, rows = walk(history, [(first, Constant(1)), (second, Constant(2))], [1, 5])
    np.testing.assert_array_equal(found.days, history.bars.date[59:])
    np.testing.assert_array_equal(
        rows["quantiles"][:, 0, 4], np.where(found.days < second.start, 1, 2)
    )
    assert found.accuracy["model", 5].windows == 400 - 59 - 5


def test_garch_is_compared_only_where_it_could_be_fitted():
    pool = {"LONG": clustered(0, 1100), "SHORT": clustered(1, 400)}
    walks = {name: walk(h, yearly("2011-01-01", Ewma()), [1])[0] for name, h in pool.items()}

    together, each = summarise(pickle.loads(pickle.dumps(walks)))

    of_long, of_short = (by_name(each, 1, name) for name in pool)
    pooled = by_name(together, 1)["model"]
    assert of_long["garch"]["windows"] == (pool["LONG"].bars.date >= day("2013-01-01")).sum() - 1
    assert "garch" not in of_short
    assert pooled["vs_garch"] == of_long["model"]["vs_garch"]
    assert pooled["vs_ewma"] == 1
    ratios = [scores["model"]["vs_fixed_band"] for scores in (of_long, of_short)]
    assert pooled["vs_fixed_band"] == pytest.approx(np.sqrt(np.prod(ratios)))


def test_pooled_scores_are_means_over_all_graded_rows():
    pool = {"A": generated(0, 300), "B": generated(1, 500, volatility=0.04)}
    fits = yearly("2010-01-01", Constant(0.001))
    walks = {name: walk(history, fits, [1])[0] for name, history in pool.items()}
    moves = np.concatenate([np.diff(np.log(one.bars.close))[59:] for one in pool.values()])

    scores = by_name(summarise(walks)[0], 1)

    model = scores["model"]
    assert model["windows"] == len(moves)
    assert model["mae"] == pytest.approx(np.abs(moves - 0.001).mean())
    assert model["direction"] == pytest.approx((moves > 0).mean())
    assert model["cover95"] == pytest.approx((np.abs(moves - 0.001) < 0.02 * 1.959964).mean())
    assert model["width"] == pytest.approx(0.02 * 2 * 1.28155, rel=1e-5)
    assert scores["ewma"]["direction"] is None


def test_a_ticker_with_no_origin_is_refused():
    with pytest.raises(BadInput, match="no bar to forecast from"):
        walk(generated(0, 40), yearly("2010-01-01", Ewma()), [1])


@needs_vendor_data
@pytest.mark.parametrize("groups", [[MAIN_TICKERS], [[symbol] for symbol in MAIN_TICKERS]])
def test_few_tickers_are_enough_to_match_ewma(groups):
    walks = {}
    for symbols in groups:
        pool = [dated(real_bars(s), MIDNIGHT if s == "BTC-USD" else NEW_YORK) for s in symbols]
        (fold,) = folds(day("2022-01-01"), day("2024-12-31"), "never")
        fits = [fit_fold(PooledLstm, pool, fold, FitOptions())]
        for symbol, history in zip(symbols, pool, strict=True):
            walks[symbol] = walk(history, fits, [1, 10], market_of(pool))[0]
    for horizon in (1, 10):
        assert by_name(summarise(walks)[0], horizon)["model"]["vs_ewma"] <= 1
