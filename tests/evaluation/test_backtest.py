import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from tests.models.histories import MIDNIGHT, NEW_YORK, clustered, dated, generated
from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.evaluation.backtest import Fold, Summary, folds, summarise, walk
from tickcone.models.baselines import NORMAL, Ewma
from tickcone.models.lstm.model import fit_pooled
from tickcone.models.market import market_of

day = np.datetime64
NO_MARKET = market_of([])


@dataclass
class Constant:
    median: float

    def predict(self, history, market, origins, horizons):
        return np.tile(self.median + 0.02 * NORMAL, (len(origins), len(horizons), 1))


def yearly(start, forecaster):
    return [(fold, forecaster) for fold in folds(day(start), day("2014-12-31"), "yearly")]


def by_name(scores, horizon):
    return {score.forecaster: score for score in scores if score.horizon == horizon}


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
    found = walk(history, NO_MARKET, [(first, Constant(1)), (second, Constant(2))], [1, 5])
    np.testing.assert_array_equal(found.origins, np.arange(59, 400))
    np.testing.assert_array_equal(
        found.quantiles[:, 0, 4], np.where(found.days < second.start, 1, 2)
    )
    assert found.accuracy["model", 5].windows == 400 - 59 - 5


def test_garch_is_compared_only_where_it_could_be_fitted():
    long, short = clustered(0, 1100), clustered(1, 400)
    walks = [walk(h, NO_MARKET, yearly("2011-01-01", Ewma()), [1]) for h in (long, short)]

    summary = summarise(pickle.loads(pickle.dumps(walks)))

    of_long, of_short, pooled = (by_name(s, 1) for s in (*summary.tickers, summary.pooled))
    assert of_long["garch"].accuracy.windows == (long.bars.date >= day("2013-01-01")).sum() - 1
    assert set(of_short) == {"model", "fixed_band", "ewma"}
    assert pooled["model"].versus["garch"] == of_long["model"].versus["garch"]
    assert pooled["model"].versus["ewma"].ratio == 1
    ratios = [scores["model"].versus["fixed_band"].ratio for scores in (of_long, of_short)]
    assert pooled["model"].versus["fixed_band"].ratio == pytest.approx(np.sqrt(np.prod(ratios)))


def test_pooled_scores_are_means_over_all_graded_rows():
    pool = [generated(0, 300), generated(1, 500, volatility=0.04)]
    walks = [walk(h, NO_MARKET, yearly("2010-01-01", Constant(0.001)), [1]) for h in pool]
    moves = np.concatenate([np.diff(np.log(history.bars.close))[59:] for history in pool])

    scores = by_name(summarise(walks).pooled, 1)

    model = scores["model"].accuracy
    assert model.windows == len(moves)
    assert model.mae == pytest.approx(np.abs(moves - 0.001).mean())
    assert model.direction == pytest.approx((moves > 0).mean())
    assert model.cover95 == pytest.approx((np.abs(moves - 0.001) < 0.02 * NORMAL[-1]).mean())
    assert model.width == pytest.approx(0.02 * 2 * 1.28155, rel=1e-5)
    assert scores["ewma"].accuracy.direction is None


def test_a_ticker_with_no_origin_has_no_scores():
    found = walk(generated(0, 40), NO_MARKET, yearly("2010-01-01", Ewma()), [1])
    assert summarise([found]) == Summary([[]], [])
    assert summarise([]) == Summary([], [])


@needs_vendor_data
@pytest.mark.parametrize("groups", [[MAIN_TICKERS], [[symbol] for symbol in MAIN_TICKERS]])
def test_few_tickers_are_enough_to_match_ewma(groups):
    walks = []
    for symbols in groups:
        pool = [dated(real_bars(s), MIDNIGHT if s == "BTC-USD" else NEW_YORK) for s in symbols]
        (fold,) = folds(day("2022-01-01"), day("2024-12-31"), "never")
        fitted = [(fold, fit_pooled(pool, fold.start, seed=0))]
        walks += [walk(history, market_of(pool), fitted, [1, 10]) for history in pool]
    for horizon in (1, 10):
        assert by_name(summarise(walks).pooled, horizon)["model"].versus["ewma"].ratio <= 1
