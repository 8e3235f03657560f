import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickcone.models.neural.lstm import summed_outer
from tickcone.models.neural.network import Network, Pass


def random_network(rng, inputs, hidden, outputs):
    width = hidden + inputs + 1
    return Network(rng.normal(0, 0.5, (4 * hidden, width)), rng.normal(0, 0.5, (outputs, width)))


def gate_by_gate(network, sequence):
    w_o, w_i, w_f, w_g = np.split(network.gates, 4)
    h = c = np.zeros(len(w_o))
    outputs = []
    for x in sequence:
        z = np.concatenate([h, x, [1]])
        o, i, f = (1 / (1 + np.exp(-w @ z)) for w in (w_o, w_i, w_f))
        c = f * c + i * np.tanh(w_g @ z)
        h = o * np.tanh(c)
        outputs.append(network.head @ np.concatenate([h, x, [1]]))
    return np.array(outputs)


def squared_error(target):
    return lambda outputs: (float(((outputs - target) ** 2).sum()) / 2, outputs - target)


def finite_differences(value, array, step=1e-6):
    slopes = np.empty_like(array)
    for at in np.ndindex(array.shape):
        kept = array[at]
        array[at] = kept + step
        above = value()
        array[at] = kept - step
        slopes[at] = (above - value()) / (2 * step)
        array[at] = kept
    return slopes


sizes = st.integers(1, 6)


@given(sizes, sizes, sizes, sizes)
def test_the_fast_path_matches_a_gate_by_gate_version(steps, inputs, hidden, batch):
    rng = np.random.default_rng(0)
    network = random_network(rng, inputs, hidden, 2)
    x = rng.normal(size=(steps, inputs, batch))
    plain = np.stack([gate_by_gate(network, x[..., b]) for b in range(batch)], axis=-1)

    np.testing.assert_allclose(network.predict(x, steps), plain, atol=1e-12)
    np.testing.assert_allclose(network.predict(x, 1), plain[-1:], atol=1e-12)
    single = Network(*(array.astype(np.float32) for array in network)).predict(x, steps)
    assert single.dtype == np.float32
    np.testing.assert_allclose(single, plain, atol=1e-5)


@pytest.mark.parametrize(("steps", "scored", "batch"), [(7, 7, 3), (7, 4, 1), (7, 1, 2), (1, 1, 2)])
def test_every_gradient_matches_finite_differences(steps, scored, batch):
    rng = np.random.default_rng(steps + scored)
    network = random_network(rng, 3, 4, 2)
    x = rng.normal(size=(steps, 3, batch))
    loss = squared_error(rng.normal(size=(scored, 2, batch)))
    run = Pass(network, steps, batch, scored)
    run.gradient(rng.normal(size=x.shape), loss)  # must leave nothing behind in the buffers

    _, gradients = run.gradient(x, loss)

    for array, gradient in zip(network, gradients, strict=True):
        expected = finite_differences(lambda: loss(network.predict(x, scored))[0], array)
        np.testing.assert_allclose(gradient, expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize("rows", [8, 300])
def test_small_and_large_weight_gradients_are_the_same_sum(rows):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(37, rows, 3)), rng.normal(size=(37, 50, 3))
    expected = np.einsum("tib,tjb->ij", left, right)
    np.testing.assert_allclose(summed_outer(left, right), expected, atol=1e-12)


@pytest.mark.filterwarnings("error")
def test_saturated_gates_open_and_close_in_full():
    network = Network(np.ones((4, 3), np.float32), np.array([[1, 0, 0]], np.float32))
    inputs = np.array([[[500, -500]]], np.float32)
    np.testing.assert_allclose(network.predict(inputs, 1).ravel(), [np.tanh(1), 0], atol=1e-6)
