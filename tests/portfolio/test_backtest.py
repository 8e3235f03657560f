from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from tests.generated import scaled
from tests.portfolio.market import noise, share, ticker, valued
from tickcone.errors import BadInput
from tickcone.evaluation.backtest import row_columns
from tickcone.evaluation.folds import Fold
from tickcone.models.distribution import LEVELS
from tickcone.models.market import NO_MARKET
from tickcone.models.table import FALLBACK
from tickcone.portfolio.backtest import backtest_portfolio, breaches_of
from tickcone.portfolio.evidence import evidence_of
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.record import frozen, gain_by

ONE, TWO = share("ONE", 1), share("TWO", 2)
FITS = [(Fold(np.datetime64("2023-09-01"), np.datetime64("2024-06-29")), FALLBACK)]


def run(tickers, quantities, **options):
    return backtest_portfolio(
        valued(tickers, quantities, **options), "ewma", FITS, NO_MARKET, [1, 10]
    )


def test_todays_weights_are_bought_at_each_origin_and_held():
    trial, arrays = run([ONE, TWO], {"ONE": 6, "TWO": -2}, cash={"USD": 600})
    rows, at = row_columns(arrays, [1, 10]), ONE.bars.date.searchsorted(trial.days[0])
    one, two = (series.bars.close[at + 10] / series.bars.close[at] for series in (ONE, TWO))
    assert rows["actual"][1] == pytest.approx(0.6 * one - 0.2 * two + 0.6)
    assert (rows["last_close"][1], rows["target"][1]) == (1, ONE.bars.date[at + 10])
    assert np.isnan(rows["actual"][-1])
    past = np.log(trial.history.bars.close[: trial.origins[0] + 1])
    expected = np.quantile((past[10:] - past[:-10])[-500:], LEVELS, method="nearest")
    assert trial.forecasts["historical"][0, 1] == pytest.approx(expected)
    scores = {one.forecaster: one for one in breaches_of(trial) if one.horizon == 1}
    assert list(scores) == ["ewma", "historical", "riskmetrics", "garch"]
    assert scores["ewma"].breaches == (rows["actual"] < rows["lo90"])[::2].sum()
    assert scores["ewma"].fits


def test_no_forecast_reads_a_later_day():
    def trial(later):
        steps = np.append(noise(2)[:-50], later * noise(2)[-50:])
        tickers = [ONE, ticker("TWO", steps[-400:], calendar="XLON")]
        return run(tickers, {"ONE": 5, "TWO": 5})[0]

    calm, wild = trial(1), trial(5)
    for name in ("ewma", "historical", "riskmetrics"):
        assert calm.forecasts[name][:-55] == pytest.approx(wild.forecasts[name][:-55], nan_ok=True)
    assert calm.forecasts["ewma"][-1] != pytest.approx(wild.forecasts["ewma"][-1], rel=0.2)


def test_a_small_new_holding_counts_as_cash_and_a_large_one_sets_the_start():
    new = replace(TWO, bars=TWO.bars[-150:])
    small, large = (run([ONE, new], {"ONE": 10, "TWO": size})[0] for size in (0.5, 10))
    assert (str(small.days[0]), large.days[0]) == ("2023-09-01", new.bars.date[60])
    assert "TWO" in small.notes[0]
    assert "Origins begin" in large.notes[0]
    with pytest.raises(BadInput, match="newest holdings"):
        run([ONE, replace(TWO, bars=TWO.bars[-20:])], {"ONE": 1, "TWO": 1})


def test_a_net_value_of_zero_is_tested_against_the_gross():
    trial, arrays = run([ONE, TWO], {"ONE": 5, "TWO": -5})
    assert "gross" in trial.notes[0]
    assert 0.8 < np.nanmin(arrays["actual"]) < 1


def test_the_evidence_tells_when_the_breaches_do_not_fit():
    class TooNarrow(type(FALLBACK)):
        def quantiles(self, *arguments):
            return super().quantiles(*arguments) / 3

    exposures = Exposures.of(valued([ONE, TWO], {"ONE": 5, "TWO": 5}))
    sound, narrow = (
        evidence_of(exposures, one, NO_MARKET, None, 1) for one in (FALLBACK, TooNarrow())
    )
    assert (sound.windows, sound.breaches_fit) == (750, True)
    assert (narrow.breaches_fit, narrow.verdict) == (False, "worse")
    assert "too often" in narrow.summary
    late = evidence_of(exposures, FALLBACK, NO_MARKET, np.datetime64("2024-06-01"), 5)
    assert (late.verdict, late.breaches_fit) == ("too_little_data", None)


def test_a_published_forecast_is_graded_once_all_prices_are_in_and_through_a_split():
    then = valued([replace(one, bars=one.bars[:-5]) for one in (ONE, TWO)], {"ONE": 5, "TWO": -2})
    positions, target = frozen(then, then.as_of), date(2024, 6, 28)
    split = replace(ONE, bars=scaled(ONE.bars, 0.25))
    assert gain_by(target, positions, valued([split, TWO], {}).quotes) == pytest.approx(
        300 - then.value
    )
    behind = replace(TWO, bars=TWO.bars[:-1])
    assert gain_by(target, positions, valued([ONE, behind], {}).quotes) is None
