"""An LSTM layer under a linear head: y(t) = V·[h(t); x(t); 1]."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from tickcone.arrays import Floats
from tickcone.models.neural.lstm import Unrolled, summed_outer

# From outputs shaped (scored step, output, batch) to the loss and its gradient by those outputs.
Loss = Callable[[Floats], tuple[float, Floats]]


class Network(NamedTuple):
    """The weights W and V. All arithmetic is done in their dtype."""

    gates: Floats
    head: Floats

    @classmethod
    def initial(cls, inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> Self:
        """A float32 network that answers zero, so that training starts from the baseline."""
        width = hidden + inputs + 1
        gates = rng.uniform(-1, 1, (4 * hidden, width)) / np.sqrt(width)
        gates[:, -1] = np.repeat([0, 0, 1, 0], hidden)  # the forget gate starts mostly open
        return cls(gates.astype(np.float32), np.zeros((outputs, width), np.float32))

    def predict(self, inputs: Floats, scored: int) -> Floats:
        """Outputs at the last `scored` steps of `inputs`, which is (time, feature, batch)."""
        steps, _, batch = inputs.shape
        return Pass(self, steps, batch, scored).forward(inputs)


class Pass:
    """Runs a network over batches of one shape, with outputs at their last `scored` steps."""

    def __init__(self, network: Network, steps: int, batch: int, scored: int) -> None:
        self._head = network.head
        self._layer = Unrolled(network.gates, steps, batch)
        self._seen = np.ones((scored, network.head.shape[1], batch), network.head.dtype)

    def forward(self, inputs: Floats) -> Floats:
        scored, hidden = len(self._seen), self._layer.hidden
        self._seen[:, :hidden] = self._layer.forward(inputs)[-scored:]
        self._seen[:, hidden:-1] = self._layer.z[-scored - 1 : -1, hidden:-1]
        return self._head @ self._seen

    def gradient(self, inputs: Floats, loss: Loss) -> tuple[float, Network]:
        value, d_outputs = loss(self.forward(inputs))
        d_outputs = d_outputs.astype(self._head.dtype, copy=False)
        d_hidden = self._head[:, : self._layer.hidden].T @ d_outputs
        return value, Network(self._layer.backward(d_hidden), summed_outer(d_outputs, self._seen))
