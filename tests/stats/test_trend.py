import numpy as np
import pytest

from tests.vendor_data import MAIN_TICKERS, needs_vendor_data, real_bars
from tickcone.stats.trend import quarterly_trends


def calendar(start, end, weekmask="1111100"):
    days = np.arange(start, end, dtype="datetime64[D]")
    return days[np.is_busday(days, weekmask)]


def assert_lines_match_polyfit(dates, close):
    quarters = quarterly_trends(dates, close)
    for i, (first, last) in enumerate(zip(quarters.first, quarters.last, strict=True)):
        x, y = (dates[first : last + 1] - dates[first]).astype(float), close[first : last + 1]
        if len(x) > 1:
            line = [quarters.slope[i], quarters.intercept[i]]
            assert line == pytest.approx(np.polyfit(x, y, 1), rel=1e-9, abs=1e-12)
            assert quarters.r2[i] == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2, abs=1e-12)


def test_lines_match_polyfit_on_both_sides_of_1970():
    dates = calendar("1967-02-11", "1973-05-07")
    assert_lines_match_polyfit(dates, np.random.default_rng(0).normal(size=len(dates)).cumsum())


@needs_vendor_data
@pytest.mark.parametrize("symbol", MAIN_TICKERS)
def test_lines_match_polyfit_on_real_prices(symbol):
    bars = real_bars(symbol)
    assert_lines_match_polyfit(bars.date, bars.close)


def test_change_runs_from_the_previous_quarters_last_close():
    dates = np.array(["2024-03-27", "2024-03-28", "2024-04-01", "2024-07-01"], "datetime64[D]")
    quarters = quarterly_trends(dates, np.array([100.0, 110.0, -11.0, 5.0]))
    assert (quarters.first.tolist(), quarters.last.tolist()) == ([0, 2, 3], [1, 2, 3])
    np.testing.assert_allclose(quarters.change, [0.1, -1.1, np.nan])
    assert quarters.slope.tolist() == [10, 0, 0]
    assert not quarters.beyond_noise.any()


def test_a_constant_quarter_is_exactly_flat():
    dates = calendar("2024-01-01", "2024-04-01")
    quarters = quarterly_trends(dates, np.full(len(dates), 0.1))
    assert (quarters.slope[0], quarters.intercept[0], quarters.beyond_noise[0]) == (0, 0.1, False)
    assert np.isnan(quarters.r2[0])


def test_no_bars_give_no_quarters():
    assert len(quarterly_trends(np.empty(0, "datetime64[D]"), np.empty(0)).slope) == 0


@pytest.mark.parametrize("weekmask", ["1111100", "1111111", "0010000"])
@pytest.mark.parametrize("tails", [3, 1000])
def test_one_random_walk_quarter_in_twenty_is_beyond_noise(weekmask, tails):
    dates = calendar("1500-01-01", "2500-01-01", weekmask)
    steps = 0.015 * np.random.default_rng(1).standard_t(tails, len(dates))
    assert 0.03 < quarterly_trends(dates, np.exp(steps.cumsum())).beyond_noise.mean() < 0.07


@pytest.mark.parametrize(("drift", "noise"), [(1, 1), (-1, 1), (0.01, 0), (1e200, 1e200)])
def test_a_planted_trend_is_beyond_noise(drift, noise):
    dates = calendar("2020-01-01", "2025-01-01")
    steps = drift + noise * np.random.default_rng(2).normal(size=len(dates))
    assert quarterly_trends(dates, 500 + steps.cumsum()).beyond_noise.all()
