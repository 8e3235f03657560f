import numpy as np

from tickcone.stats.factors.outside import FIGURE_LIFE, as_known, relative_return

DAYS = np.arange("2024-01-01", "2024-01-05", dtype="datetime64[D]")


def closing(hour, log_prices):
    return DAYS + np.timedelta64(60 * hour, "m"), np.exp(log_prices)


def test_a_figure_counts_from_its_day_until_it_is_stale():
    at = DAYS[0] + np.array([-1, 0, 2, 3, 403, 404])
    known = as_known(at, DAYS[[0, 3]], np.array([1.0, 2.0]), FIGURE_LIFE)
    np.testing.assert_equal(known, [np.nan, 1, 1, 2, 2, np.nan])


def test_a_peer_that_closes_later_counts_from_the_next_day():
    zurich, new_york = closing(16, [0, 0, 0, 0.25]), closing(21, [0, 1, 1, 1])
    np.testing.assert_allclose(relative_return(*zurich, [new_york]), [np.nan, np.nan, 1, -0.25])
    np.testing.assert_allclose(relative_return(*new_york, [zurich]), [np.nan, -1, 0, 0.25])


def test_peers_without_a_return_are_left_out_of_the_mean():
    own, rising = closing(21, [0, 0, 0, 0]), closing(21, [0, 1, 2, 3])
    negative = own[0], np.array([1, 1, -1, 1.0])
    np.testing.assert_allclose(relative_return(*own, [rising, negative]), [np.nan, 0.5, 1, 1])
    assert np.isnan(relative_return(*own, [])).all()
