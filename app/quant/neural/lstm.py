"""The LSTM layer and its backpropagation through time.

With z = [h(t−1); x(t); 1]:  o, i, f = σ(W z);  g = tanh(W_g z);  c = f·c(t−1) + i·g;
h = o·tanh(c).

Arrays are shaped (time, feature, batch), so that each gate of each step is one contiguous block.
W is shaped (4·hidden, hidden + inputs + 1), with its rows in the order o, i, f, g.
"""

from functools import cached_property

import numpy as np

from app.arrays import Floats


class Unrolled:
    """The layer laid out over batches of one shape. It holds what `backward` needs of `forward`.

    At these sizes a NumPy call costs more than its arithmetic, so every buffer and every view is
    made once and reused for each batch.
    """

    def __init__(self, weights: Floats, steps: int, batch: int) -> None:
        self.weights = weights
        self.hidden = hidden = len(weights) // 4
        self.z = np.zeros((steps + 1, weights.shape[1], batch), weights.dtype)
        self.z[:, -1] = 1
        # Per step: o, i, f, g, c(t−1), tanh(c). So placed, [i, f]·[g, c(t−1)] is one product.
        self.state = state = np.zeros((steps + 1, 6, hidden, batch), weights.dtype)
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
        terms = np.empty_like(self.state[0, :2])
        written, kept = terms
        for z, gates, sigmoids, i_f, g_c, c, tanh_c, o, h in self._forward_views:
            halved.dot(z, gates)
            np.tanh(gates, gates)
            np.multiply(sigmoids, half, sigmoids)
            np.add(sigmoids, half, sigmoids)
            np.multiply(i_f, g_c, terms)
            np.add(written, kept, c)
            np.tanh(c, tanh_c)
            np.multiply(o, tanh_c, h)
        return self.z[1:, : self.hidden]

    def backward(self, d_hidden: Floats) -> Floats:
        """∂loss/∂W, given ∂loss/∂h at the last len(d_hidden) steps of the latest `forward`."""
        self._fill_slopes()
        recurrent = np.ascontiguousarray(self.weights[:, : self.hidden].T)
        dh, dc, dc_later = np.zeros_like(self.state[0, :3])
        from_loss = iter(d_hidden[::-1])
        for by_dh, by_dc, dc_from_h, d_gates, dc_earlier in self._backward_views:
            if (direct := next(from_loss, None)) is not None:
                np.add(dh, direct, dh)
            np.multiply(by_dh, dh, by_dh)
            np.add(dc_from_h, dc_later, dc)
            np.multiply(by_dc, dc, by_dc)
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
        for slope, tanh, gate in ((0, 5, 0), (4, 3, 1)):
            np.square(state[:, tanh], slopes[:, slope])
            np.subtract(1, slopes[:, slope], slopes[:, slope])
            slopes[:, slope] *= state[:, gate]
        slopes[:, 5] = state[:, 2]

    @cached_property
    def _slopes(self) -> Floats:
        return np.empty_like(self.state[:-1])

    @cached_property
    def _backward_views(self) -> list[tuple[Floats, ...]]:
        back = self._slopes[::-1]
        d_gates = back[:, 1:5].reshape(len(back), 4 * self.hidden, -1)
        return list(zip(back[:, :2], back[:, 2:], back[:, 0], d_gates, back[:, 5], strict=True))


def summed_outer(left: Floats, right: Floats) -> Floats:
    """Σ over time of left(t) · right(t)ᵀ."""
    total: Floats = np.matmul(left, right.transpose(0, 2, 1)).sum(axis=0)
    return total
