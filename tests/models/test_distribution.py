import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tickcone.models.distribution import AT_LEVELS, GRID, NORMAL, Distribution, on_grid, student_t
from tickcone.models.touch import USUAL_RANGE_RATIO, Habits, chance_of_touch

pytestmark = pytest.mark.filterwarnings("error")


def repeated(quantiles, count, days=10):
    return Distribution(np.tile(quantiles, (count, 1, 1)), np.array([float(days)]))


def touch(quantiles, moves, days=10):
    habits = Habits(np.array(USUAL_RANGE_RATIO), np.array(1.0))
    return chance_of_touch(repeated(quantiles, len(moves), days), moves[:, None], habits)[:, 0]


@pytest.mark.parametrize("shape", [NORMAL, student_t(6)])
def test_volatility_is_the_standard_deviation(shape):
    assert repeated(0.3 + 0.05 * shape, 1).volatility.item() == pytest.approx(0.05, rel=0.015)


def test_levels_between_the_grid_s_follow_the_true_curve():
    levels = np.linspace(0.001, 0.999, 500)
    np.testing.assert_allclose(
        repeated(NORMAL, 1).at(levels)[0, 0], stats.norm.ppf(levels), atol=0.015
    )


@given(st.floats(0.001, 0.999), st.floats(3, 30))
def test_the_chance_below_a_quantile_is_its_level(level, freedom):
    distribution = repeated(0.01 + 0.1 * student_t(freedom), 1)
    move = distribution.at(np.array([level]))[..., 0]
    assert distribution.chance_below(move).item() == pytest.approx(level)


def test_nine_bands_keep_their_places_on_the_grid():
    quantiles = on_grid(NORMAL[AT_LEVELS])
    np.testing.assert_allclose(quantiles[AT_LEVELS], NORMAL[AT_LEVELS], atol=1e-12)
    assert (np.diff(quantiles) > 0).all()
    assert len(quantiles) == len(GRID)


def test_jumps_add_their_variance_and_leave_the_median():
    before = repeated(0.01 + 0.03 * student_t(6), 2)
    after = before.with_jumps(np.array([[0], [0.04**2]]), np.zeros(2))
    np.testing.assert_allclose(after.volatility[:, 0], [0.03, 0.05], rtol=0.015)
    np.testing.assert_allclose(after.bands[:, 0, 4], 0.01)


@pytest.mark.parametrize("drift", [-0.06, 0, 0.06])
def test_touches_are_those_of_simulated_paths(drift):
    steps = np.random.default_rng(0).normal(drift / 400, 0.1 / 20, (20_000, 400))
    paths, moves = steps.cumsum(axis=1), np.array([-0.2, -0.1, -0.04, 0.04, 0.1, 0.2])
    seen = [((paths * np.sign(move)).max(axis=1) >= abs(move)).mean() for move in moves]
    np.testing.assert_allclose(touch(drift + 0.1 * NORMAL, moves), seen, atol=0.04)


@given(st.floats(-40, 40), st.floats(3, 30), st.integers(1, 365), st.sampled_from([-1, 1]))
def test_a_further_price_is_less_often_touched_and_never_less_than_closed_beyond(
    drift, freedom, days, side
):
    quantiles, moves = 0.01 * (drift + student_t(freedom)), side * np.geomspace(1e-5, 50, 200)
    chances = touch(quantiles, moves, days)
    below = repeated(quantiles, 200).chance_below(moves[:, None])[:, 0]
    assert (chances >= (1 - below if side > 0 else below)).all()
    assert chances.max() <= 1
    assert np.diff(chances).max() < 1e-3
