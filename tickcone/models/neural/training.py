"""AdamW with gradient clipping and a one-cycle learning rate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Floats, Vector
from tickcone.models.neural.network import Loss, Network, Pass

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual decay rates and guard
WARMUP_SHARE = 0.15
MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    steps: int
    peak_rate: float
    weight_decay: float = 0.0

    def rate(self, step: int) -> float:
        """Rises in a line to the peak, then falls to zero along a cosine."""
        done = (step + 0.5) / self.steps
        if done < WARMUP_SHARE:
            return self.peak_rate * done / WARMUP_SHARE
        falling = (done - WARMUP_SHARE) / (1 - WARMUP_SHARE)
        return self.peak_rate * (1 + math.cos(math.pi * falling)) / 2


class Adam:
    """Updates `weights` in place, with weight decay kept apart from the gradient (AdamW)."""

    def __init__(self, weights: Sequence[Floats], weight_decay: float) -> None:
        self._slots = [(array, np.zeros_like(array), np.zeros_like(array)) for array in weights]
        self._weight_decay = weight_decay
        self._steps = 0

    def step(self, gradients: Sequence[Floats], rate: float) -> None:
        self._steps += 1
        first_bias, second_bias = 1 - BETA1**self._steps, 1 - BETA2**self._steps
        for (weights, first_moment, second_moment), gradient in zip(
            self._slots, gradients, strict=True
        ):
            first_moment += (1 - BETA1) * (gradient - first_moment)
            second_moment += (1 - BETA2) * (gradient * gradient - second_moment)
            weights *= 1 - rate * self._weight_decay
            step_size = rate / first_bias
            weights -= step_size * first_moment / (np.sqrt(second_moment / second_bias) + EPSILON)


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
    optimiser = Adam(network, schedule.weight_decay)
    losses = np.empty(schedule.steps)
    run = None
    for step in range(schedule.steps):
        inputs, loss = draw()
        run = run or Pass(network, len(inputs), inputs.shape[2], scored)
        losses[step], gradients = run.gradient(inputs, loss)
        optimiser.step(clipped(gradients), schedule.rate(step))
    return losses


def span_ends(steps: int, spans: int) -> list[int]:
    """The last step of each of so many even spans, counting from 1."""
    return [steps * (span + 1) // spans for span in range(spans)]
