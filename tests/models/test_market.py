import numpy as np
import pytest

from tests.models.histories import NEW_YORK, ZURICH, generated
from tickcone.models.market import market_of, mood_of
from tickcone.models.returns import daily_returns


def mood(history):
    return mood_of(daily_returns(history.bars.close))


def mood_seen(market, history):
    return market.mood_at(history.closed_at, daily_returns(history.bars.close))


def test_a_close_sees_the_same_day_of_earlier_exchanges_and_the_day_before_of_later_ones():
    zurich, new_york = generated(1, 100, closes_at=ZURICH), generated(2, 100, closes_at=NEW_YORK)
    market = market_of([zurich, new_york])

    in_zurich = mood_seen(market, zurich)
    in_new_york = mood_seen(market, new_york)

    expected = (mood(zurich)[:, 1:] + mood(new_york)[:, :-1]) / 2
    np.testing.assert_allclose(in_zurich[:, 1:], expected, atol=1e-5)
    np.testing.assert_allclose(in_new_york, (mood(zurich) + mood(new_york)) / 2, atol=1e-5)


@pytest.mark.parametrize("starts", [[], ["2000-01-03"], ["2020-01-06"]])
def test_a_ticker_stands_in_for_a_pool_that_is_empty_stale_or_not_yet_trading(starts):
    history = generated(1, 100)
    market = market_of([generated(2, 100, start=start) for start in starts])
    np.testing.assert_array_equal(mood_seen(market, history), mood(history))


def test_a_delisted_ticker_leaves_the_mean():
    alive, delisted, other = generated(1, 200), generated(2, 100), generated(3, 200)
    found = mood_seen(market_of([alive, delisted]), other)
    np.testing.assert_allclose(found[:, 105:], mood(alive)[:, 105:], atol=1e-5)
