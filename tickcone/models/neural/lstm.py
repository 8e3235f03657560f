"""The LSTM layer and its backpropagation through time.

At each step, with z = [h(t−1); x(t); 1] and a = W z:

    output, input, forget = σ(a)          the three gates
    candidate = tanh(a)
    cell = forget·previous_cell + input·candidate
    hidden = output·tanh(cell)            h(t)

Arrays are shaped (time, feature, batch), so that each gate of each step is one contiguous block.
W is shaped (4·hidden, hidden + inputs + 1), with its rows in the order of the names above.
"""

import math
from functools import cached_property

import numpy as np
from numpy import add, divide, exp, multiply, subtract, tanh

from tickcone.arrays import Floats

SMALL_PRODUCT = 10_000  # weights; up to here, one product per step is the fastest way

# The blocks that `forward` keeps of each step. Neighbours share a NumPy call: so placed,
# [input, forget]·[candidate, previous_cell] gives both terms of the cell in one product.
OUTPUT, INPUT, FORGET, CANDIDATE, PREVIOUS_CELL, TANH_CELL = range(6)


class Unrolled:
    """The layer laid out over batches of one shape. It holds what `backward` needs of `forward`.

    At these sizes a NumPy call costs more than its arithmetic, so every buffer and every view is
    made once and reused for each batch.
    """

    def __init__(self, weights: Floats, steps: int, batch: int) -> None:
        self.weights = weights
        self.hidden = hidden = len(weights) // 4
        self.z = _aligned_zeros((steps + 1, weights.shape[1], batch), weights)
        self.z[:, -1] = 1
        self.state = state = _aligned_zeros((steps + 1, 6, hidden, batch), weights)
        self._scratch = _aligned_zeros((3, hidden, batch), weights)
        self._tops = np.ones((4 * hidden, batch), weights.dtype)
        self._tops[CANDIDATE * hidden :] = 2
        now = state[:-1]
        self._forward_views = list(
            zip(
                self.z[:-1],
                now[:, OUTPUT : CANDIDATE + 1].reshape(steps, 4 * hidden, batch),
                now[:, CANDIDATE],
                now[:, INPUT : FORGET + 1],
                now[:, CANDIDATE : PREVIOUS_CELL + 1],
                state[1:, PREVIOUS_CELL],  # A step's cell is the next one's previous cell.
                now[:, TANH_CELL],
                now[:, OUTPUT],
                self.z[1:, :hidden],
                strict=True,
            )
        )

    @np.errstate(over="ignore")  # An infinite exp(−a) closes its gate, as it should.
    def forward(self, inputs: Floats) -> Floats:
        """h at every step, from a zero state. The next call overwrites it.

        In each call in the loop, the last argument receives the result.
        """
        self.z[:-1, self.hidden : -1] = inputs
        one = np.array(1, self.weights.dtype)
        # σ(a) = 1 / (1 + exp(−a)) and tanh(a) = 2 / (1 + exp(−2a)) − 1, so one exp serves all four.
        # Without AVX-512, NumPy's tanh takes over twice as long.
        tops = self._tops
        negated = -tops[:, :1] * self.weights
        cell_terms = self._scratch[:2]
        written, kept = cell_terms
        for (
            z,
            activations,
            candidate,
            input_and_forget,
            candidate_and_previous_cell,
            cell,
            tanh_cell,
            output_gate,
            hidden,
        ) in self._forward_views:
            negated.dot(z, activations)
            exp(activations, activations)
            add(activations, one, activations)
            divide(tops, activations, activations)
            subtract(candidate, one, candidate)
            multiply(input_and_forget, candidate_and_previous_cell, cell_terms)
            add(written, kept, cell)
            tanh(cell, tanh_cell)
            multiply(output_gate, tanh_cell, hidden)
        return self.z[1:, : self.hidden]

    @np.errstate()  # restores the buffer size on leaving
    def backward(self, d_outputs: Floats) -> Floats:
        """∂loss/∂W, given ∂loss/∂h at the last len(d_outputs) steps of the latest `forward`.

        Going back in time, the chain rule turns each local slope into the loss's, in place.
        """
        # With its usual buffer size NumPy copies strided blocks before it works on them.
        np.setbufsize(256)
        self._fill_local_slopes()
        recurrent = np.ascontiguousarray(self.weights[:, : self.hidden].T)
        self._scratch.fill(0)
        d_hidden, d_cell, d_from_next_cell = self._scratch
        from_loss = iter(d_outputs[::-1])
        for through_hidden, d_output, cell_slopes, d_a, d_previous_cell in self._backward_views:
            if (direct := next(from_loss, None)) is not None:
                add(d_hidden, direct, d_hidden)
            multiply(d_output, d_hidden, d_output)
            multiply(through_hidden, d_hidden, through_hidden)
            add(through_hidden, d_from_next_cell, d_cell)
            multiply(cell_slopes, d_cell, cell_slopes)
            recurrent.dot(d_a, d_hidden)
            d_from_next_cell = d_previous_cell
        return summed_outer(self._d_a, self.z[:-1])

    def _fill_local_slopes(self) -> None:
        """For all steps at once: the slopes of hidden and of cell, by what each is made from."""
        output, input_, forget, candidate, previous_cell, tanh_cell = self.state[:-1].swapaxes(0, 1)
        d_output, d_input, d_forget, d_candidate, d_previous, d_cell = self._slopes.swapaxes(0, 1)
        # hidden = output·tanh(cell)
        _through_sigmoid(output, times=tanh_cell, into=d_output)
        _through_tanh(tanh_cell, times=output, into=d_cell)
        # cell = forget·previous_cell + input·candidate
        _through_sigmoid(forget, times=previous_cell, into=d_forget)
        _through_sigmoid(input_, times=candidate, into=d_input)
        _through_tanh(candidate, times=input_, into=d_candidate)
        d_previous[:] = forget

    @cached_property
    def _slopes(self) -> Floats:
        """Laid out as `state` is. The block of tanh(cell) holds the slope of hidden by the cell."""
        return _aligned_zeros(self.state[:-1].shape, self.weights)

    @cached_property
    def _d_a(self) -> Floats:
        """The slopes by a = W z, shaped (time, 4·hidden, batch)."""
        steps, _, hidden, batch = self._slopes.shape
        return self._slopes[:, OUTPUT : CANDIDATE + 1].reshape(steps, 4 * hidden, batch)

    @cached_property
    def _backward_views(self) -> list[tuple[Floats, ...]]:
        back = self._slopes[::-1]
        return list(
            zip(
                back[:, TANH_CELL],
                back[:, OUTPUT],
                back[:, INPUT : PREVIOUS_CELL + 1],
                self._d_a[::-1],
                back[:, PREVIOUS_CELL],
                strict=True,
            )
        )


def _through_sigmoid(gate: Floats, times: Floats, into: Floats) -> None:
    """The slope of σ(a)·times by a: gate·(1 − gate)·times."""
    subtract(1, gate, into)
    into *= gate
    into *= times


def _through_tanh(squashed: Floats, times: Floats, into: Floats) -> None:
    """The slope of tanh(a)·times by a: (1 − tanh²)·times."""
    np.square(squashed, into)
    subtract(1, into, into)
    into *= times


def summed_outer(left: Floats, right: Floats) -> Floats:
    """Σ over time of left(t) · right(t)ᵀ."""
    total = np.zeros((left.shape[1], right.shape[1]), left.dtype)
    if total.size <= SMALL_PRODUCT:
        total += (right @ np.ascontiguousarray(left.swapaxes(1, 2))).sum(axis=0).T
        return total
    # Large products are faster with the steps joined, in runs that stay in the cache.
    for start in range(0, len(left), 16):
        rows, columns = left[start : start + 16].swapaxes(0, 1), right[start : start + 16].mT
        total += rows.reshape(len(total), -1) @ columns.reshape(-1, total.shape[1])
    return total


def _aligned_zeros(shape: tuple[int, ...], like: Floats) -> Floats:
    """Starts on a cache line, which NumPy does not promise, so no vector load straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + 64 // like.itemsize, like.dtype)
    return spare[-spare.ctypes.data % 64 // like.itemsize :][:size].reshape(shape)
