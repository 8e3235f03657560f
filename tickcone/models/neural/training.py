"""The training loop, with gradient clipping and a one-cycle learning rate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Floats, Vector
from tickcone.models.neural.network import Loss, Network, Pass
from tickcone.models.neural.optimisers import Adam, Muon

WARMUP_SHARE = 0.15
MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    steps: int
    peak_rate: float
    weight_decay: float = 0.0
    gate_optimiser: type[Adam | Muon] = Adam  # The head always has Adam.

    def rate(self, step: int) -> float:
        """Rises in a line to the peak, then falls to zero along a cosine."""
        done = (step + 0.5) / self.steps
        if done < WARMUP_SHARE:
            return self.peak_rate * done / WARMUP_SHARE
        falling = (done - WARMUP_SHARE) / (1 - WARMUP_SHARE)
        return self.peak_rate * (1 + math.cos(math.pi * falling)) / 2


def clipped(gradients: Sequence[Floats]) -> Sequence[Floats]:
    """The gradients, scaled down together if their joint norm is over MAX_GRADIENT_NORM."""
    norm = math.sqrt(sum(float(np.vdot(gradient, gradient)) for gradient in gradients))
    if norm <= MAX_GRADIENT_NORM:
        return gradients
    return [gradient * (MAX_GRADIENT_NORM / norm) for gradient in gradients]


def train(
    network: Network, draw: Callable[[], tuple[Floats, Loss]], scored: int, schedule: Schedule
) -> Vector:
    """Trains `network` in place and returns the loss at each step.

    `draw` gives a batch, always of one shape (time, feature, batch), and the loss of the outputs
    at its last `scored` steps.
    """
    decay = schedule.weight_decay
    optimisers = schedule.gate_optimiser(network.gates, decay), Adam(network.head, decay)
    losses = np.empty(schedule.steps)
    run = None
    for step in range(schedule.steps):
        inputs, loss = draw()
        run = run or Pass(network, len(inputs), inputs.shape[2], scored)
        losses[step], gradients = run.gradient(inputs, loss)
        for optimiser, gradient in zip(optimisers, clipped(gradients), strict=True):
            optimiser.step(gradient, schedule.rate(step))
    return losses


def span_ends(steps: int, spans: int) -> list[int]:
    """The last step of each of so many even spans, counting from 1."""
    return [steps * (span + 1) // spans for span in range(spans)]
