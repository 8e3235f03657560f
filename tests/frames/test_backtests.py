import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tickcone
from tests.frames.made_up import quarterly_reports, two_tickers

PRICES, REPORTS = two_tickers(1100), quarterly_reports()


@pytest.fixture(scope="module")
def result():
    return tickcone.backtest(PRICES, "2023-06-01", [1, 10], reports=REPORTS)


def test_scoring_a_backtest_s_rows_gives_its_scores(result):
    scores = tickcone.score(PRICES, result.rows.sample(frac=1, random_state=0), REPORTS)
    assert_frame_equal(scores.replace({"given": "lstm"}), result.scores, rtol=1e-4, atol=1e-9)


def test_baselines_are_graded_on_the_given_rows_alone(result):
    rows = result.rows.dropna().query("ticker == 'KO'")[::7]
    scores = tickcone.score(PRICES, rows).query("ticker.isna()")
    assert scores.windows.tolist() == rows.horizon.value_counts()[scores.horizon].tolist()


def test_situations_are_those_that_the_rows_show(result):
    rows = result.rows.dropna().query("ticker == 'KO' and horizon == 10")
    reported = [
        REPORTS.date.between(a, b, "right").any()
        for a, b in zip(rows.origin, rows.target, strict=True)
    ]
    held = rows.actual.between(rows.lo80, rows.hi80)
    score = result.scores.query("ticker == 'KO' and horizon == 10").iloc[0]
    assert (score.report_windows, sum(reported)) == (40, 40)
    assert score.report_cover80 == pytest.approx(held[reported].mean())
    assert score.under_median == pytest.approx((rows.actual < rows["median"]).mean())
    odds = result.odds.query("horizon == 10 and event == 'close_below' and odds == 0.1").iloc[0]
    both = result.rows.dropna().query("horizon == 10")
    assert odds.happened == pytest.approx((both.actual < both.lo80).mean())


def test_rows_carry_the_origin_s_close_and_the_target_s_date(result):
    rows, close = result.rows, PRICES.set_index(["ticker", "date"]).close
    for day, price in (("origin", "last_close"), ("target", "actual")):
        np.testing.assert_array_equal(
            close.reindex(pd.MultiIndex.from_frame(rows[["ticker", day]])), rows[price]
        )
    assert rows.target.iloc[-1] == pd.Timestamp("2024-07-15")


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("ticker", "XOM", "has no prices"),
        ("origin", pd.Timestamp("2024-01-01"), "is not a bar of KO"),
        ("origin", pd.Timestamp("2023-06-01"), "has an earlier row"),
        ("horizon", 0, "is not a whole number"),
        ("median", 1.0, "is below lo50"),
        ("lo95", np.nan, "is not a price"),
    ],
)
def test_a_bad_row_is_refused_with_its_column(result, column, value, cause):
    rows = result.rows.copy()
    rows.loc[4, column] = value
    with pytest.raises(tickcone.BadInput, match=f"Column '{column}', row 4: .* {cause}"):
        tickcone.score(PRICES, rows)


def test_a_ticker_that_is_tested_only_after_a_long_gap_is_named():
    gap = (PRICES.ticker == "KO") & PRICES.date.between("2023-11-01", "2023-12-31")
    with pytest.warns(tickcone.TickconeWarning, match="KO is tested only from 2024-03"):
        tickcone.backtest(PRICES[~gap], "2023-06-01", [1], model="ewma")
