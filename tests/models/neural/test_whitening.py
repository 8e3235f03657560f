import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.models.neural.test_network import random_network
from tickcone.models.neural.whitening import RIDGE, VARIANCE, Whitening


def whitened(rows):
    whitening, copy = Whitening.of(rows), rows.copy()
    whitening.apply(copy)
    return whitening, copy


def test_inputs_that_move_together_come_out_apart_and_a_constant_one_stays_finite():
    rng = np.random.default_rng(0)
    common, own = rng.normal(0, 30, (10_000, 1)), rng.normal(0, 10, (10_000, 3))
    _, rows = whitened(np.column_stack([common + own + 5, np.full(10_000, 7)]))
    np.testing.assert_allclose(np.cov(rows[:, :3].T), VARIANCE * np.eye(3), atol=0.005)
    np.testing.assert_allclose(rows[:, 3], 7 * np.sqrt(VARIANCE / RIDGE))


@given(st.integers(1, 6), st.integers(1, 6))
def test_a_network_with_it_built_in_answers_plain_inputs_alike(inputs, hidden):
    rng = np.random.default_rng(0)
    plain = rng.normal(1, 1, (40, inputs)) @ rng.normal(size=(inputs, inputs))
    whitening, white = whitened(plain)
    network = random_network(rng, inputs, hidden, 2)
    np.testing.assert_allclose(
        whitening.built_into(network).predict(plain[..., None], 40),
        network.predict(white[..., None], 40),
        atol=1e-9,
    )
