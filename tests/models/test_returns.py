import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickcone.models.returns import ewma, outcomes, reverting_variance


@given(st.integers(1, 700), st.floats(0.5, 600))
def test_ewma_equals_that_of_pandas(count, half_life):
    values = np.random.default_rng(count).normal(size=count)
    expected = pd.Series(values).ewm(halflife=half_life).mean()
    np.testing.assert_allclose(ewma(values, half_life), expected, atol=1e-12)


def test_outcomes_are_log_returns_and_unknown_past_the_last_bar():
    found = outcomes(np.array([1.0, 2, 8]), np.arange(3), [1, 2])
    np.testing.assert_allclose(np.exp(found), [[2, 8], [4, np.nan], [np.nan, np.nan]])


def test_variance_goes_half_way_back_in_a_half_life():
    total = reverting_variance(np.array([9.0]), np.array([1.0]), 10, [1, 10, 11])[0]
    assert total[0] == pytest.approx(9)
    assert total[2] - total[1] == pytest.approx(5)
