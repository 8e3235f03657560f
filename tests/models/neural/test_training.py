import numpy as np
import pytest

from tests.models.neural.test_network import squared_error
from tickcone.models.neural.network import Network
from tickcone.models.neural.optimisers import Adam, Muon, nearly_orthogonal
from tickcone.models.neural.training import Schedule, clipped, train


def train_to_recall_the_first_input(seed, optimiser=Adam):
    rng = np.random.default_rng(seed)
    network = Network.initial(1, 8, 1, rng)

    def draw():
        x = rng.normal(size=(6, 1, 32))
        return x, squared_error(x[:1])

    return network, train(network, draw, 1, Schedule(300, 0.03, 0, optimiser))


@pytest.mark.parametrize("optimiser", [Adam, Muon])
def test_training_learns_what_only_memory_can_tell(optimiser):
    _, losses = train_to_recall_the_first_input(0, optimiser)
    assert losses[-20:].mean() < 0.02 * losses[:5].mean()


def test_a_seed_gives_the_same_weights_twice():
    first, again, other = (train_to_recall_the_first_input(seed)[0] for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.gates, again.gates)
    assert not np.array_equal(first.gates, other.gates)


def test_adam_moves_by_the_rate_under_a_steady_gradient_of_any_size():
    weights = np.zeros(2)
    adam = Adam(weights, weight_decay=0)
    for _ in range(5):
        adam.step(np.array([1000.0, -0.01]), rate=0.1)
    np.testing.assert_allclose(weights, [-0.5, 0.5], rtol=1e-5)


@pytest.mark.parametrize("optimiser", [Adam, Muon])
def test_weight_decay_shrinks_weights_that_have_no_gradient(optimiser):
    weights = np.ones((1, 1))
    optimiser(weights, weight_decay=0.5).step(np.zeros((1, 1)), rate=0.1)
    assert weights.item() == pytest.approx(0.95)


def test_a_gradient_made_orthogonal_keeps_its_directions_at_about_one_length():
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=(9, 6)), False)
    gradient = left * np.geomspace(50, 0.2, 6) @ right
    lengths = left.T @ nearly_orthogonal(gradient) @ right.T
    np.testing.assert_allclose(lengths, np.eye(6), atol=1 / 3)


def test_clipping_keeps_the_direction_and_spares_small_gradients():
    np.testing.assert_allclose(clipped([np.array([30.0]), np.array([40.0])]), [[0.6], [0.8]])
    np.testing.assert_array_equal(clipped([np.array([0.3]), np.array([0.4])]), [[0.3], [0.4]])


def test_the_rate_rises_to_its_peak_and_ends_near_zero():
    rates = np.array([Schedule(200, 0.01).rate(step) for step in range(200)])
    assert rates.max() == pytest.approx(0.01, rel=0.01)
    assert 0 < rates[-1] < rates[0] < 0.001
