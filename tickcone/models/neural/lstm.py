"""The LSTM layer and its backpropagation through time.

With z = [h(t−1); x(t); 1]:  o, i, f = σ(W z);  g = tanh(W_g z);  c = f·c(t−1) + i·g;
h = o·tanh(c).

Arrays are shaped (time, feature, batch), so that each gate of each step is one contiguous block.
W is shaped (4·hidden, hidden + inputs + 1), with its rows in the order o, i, f, g.
"""

import math
from functools import cached_property

import numpy as np
from numpy import add, multiply, tanh

from tickcone.arrays import Floats

SMALL_PRODUCT = 10_000  # weights; up to here, one product per step is the fastest way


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
        # Per step: o, i, f, g, c(t−1), tanh(c). So placed, [i, f]·[g, c(t−1)] is one product.
        self.state = state = _aligned_zeros((steps + 1, 6, hidden, batch), weights)
        self._scratch = _aligned_zeros((3, hidden, batch), weights)
        now = state[:-1]
        self._forward_views = list(
            zip(
                self.z[:-1],
                now[:, :4].reshape(steps, 4 * hidden, batch),
                now[:, :3],
                now[:, 1:3],
                now[:, 3:5],
                state[1:, 4],
                now[:, 5],
                now[:, 0],
                self.z[1:, :hidden],
                strict=True,
            )
        )

    def forward(self, inputs: Floats) -> Floats:
        """h at every step, from a zero state. The next call overwrites it."""
        self.z[:-1, self.hidden : -1] = inputs
        half = np.array(0.5, self.weights.dtype)
        # σ(a) = ½·tanh(a/2) + ½, so one tanh serves all four gates.
        halved = self.weights.copy()
        halved[: 3 * self.hidden] *= half
        terms = self._scratch[:2]
        written, kept = terms
        for z, gates, sigmoids, i_f, g_c, c, tanh_c, o, h in self._forward_views:
            halved.dot(z, gates)
            tanh(gates, gates)
            multiply(sigmoids, half, sigmoids)
            add(sigmoids, half, sigmoids)
            multiply(i_f, g_c, terms)
            add(written, kept, c)
            tanh(c, tanh_c)
            multiply(o, tanh_c, h)
        return self.z[1:, : self.hidden]

    @np.errstate()  # restores the buffer size on leaving
    def backward(self, d_hidden: Floats) -> Floats:
        """∂loss/∂W, given ∂loss/∂h at the last len(d_hidden) steps of the latest `forward`."""
        # With its usual buffer size NumPy copies strided blocks before it works on them.
        np.setbufsize(256)
        self._fill_slopes()
        recurrent = np.ascontiguousarray(self.weights[:, : self.hidden].T)
        self._scratch.fill(0)
        dh, dc, dc_later = self._scratch
        from_loss = iter(d_hidden[::-1])
        for dc_from_h, d_o, by_dc, d_gates, dc_earlier in self._backward_views:
            if (direct := next(from_loss, None)) is not None:
                add(dh, direct, dh)
            multiply(d_o, dh, d_o)
            multiply(dc_from_h, dh, dc_from_h)
            add(dc_from_h, dc_later, dc)
            multiply(by_dc, dc, by_dc)
            recurrent.dot(d_gates, dh)
            dc_later = dc_earlier
        steps, _, _, batch = self._slopes.shape
        return summed_outer(self._slopes[:, 1:5].reshape(steps, -1, batch), self.z[:-1])

    def _fill_slopes(self) -> None:
        """Per step: ∂h/∂c, ∂h/∂a_o, then ∂c/∂a_i, ∂c/∂a_f, ∂c/∂a_g, ∂c/∂c(t−1), where a = W z."""
        state, slopes = self.state[:-1], self._slopes
        np.subtract(1, state[:, :3], slopes[:, 1:4])
        slopes[:, 1:4] *= state[:, :3]
        slopes[:, 1] *= state[:, 5]
        slopes[:, 2:4] *= state[:, 3:5]
        for slope, squashed, gate in ((0, 5, 0), (4, 3, 1)):
            np.square(state[:, squashed], slopes[:, slope])
            np.subtract(1, slopes[:, slope], slopes[:, slope])
            slopes[:, slope] *= state[:, gate]
        slopes[:, 5] = state[:, 2]

    @cached_property
    def _slopes(self) -> Floats:
        return _aligned_zeros(self.state[:-1].shape, self.weights)

    @cached_property
    def _backward_views(self) -> list[tuple[Floats, ...]]:
        back = self._slopes[::-1]
        d_gates = back[:, 1:5].reshape(len(back), 4 * self.hidden, -1)
        return list(zip(back[:, 0], back[:, 1], back[:, 2:], d_gates, back[:, 5], strict=True))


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
