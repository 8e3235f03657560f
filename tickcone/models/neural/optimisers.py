"""Ways from a gradient to a step. Each updates one matrix in place, and decays it apart."""

import math

import numpy as np

from tickcone.arrays import Floats

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual decay rates and guard
MUON_GAIN = 3.3  # An orthogonal matrix has small entries, so its step is longer than Adam's.
# Five rounds of s → a·s + b·s³ + c·s⁵ bring singular values from 0.003 to 1 within a third of 1.
ROUNDS, LINEAR, CUBIC, QUINTIC = 5, 3.4445, -4.775, 2.0315


class Adam:
    """AdamW: each weight steps by its mean gradient over that gradient's usual size."""

    def __init__(self, weights: Floats, weight_decay: float) -> None:
        self._weights, self._weight_decay = weights, weight_decay
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        self._steps = 0

    def step(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        first_bias, second_bias = 1 - BETA1**self._steps, 1 - BETA2**self._steps
        self._mean += (1 - BETA1) * (gradient - self._mean)
        self._square += (1 - BETA2) * (gradient * gradient - self._square)
        self._weights *= 1 - rate * self._weight_decay
        size = np.sqrt(self._square / second_bias) + EPSILON
        self._weights -= rate / first_bias * self._mean / size


class Muon:
    """Momentum made orthogonal, so that a step goes as far in rare directions as in common ones."""

    def __init__(self, weights: Floats, weight_decay: float) -> None:
        self._weights, self._weight_decay = weights, weight_decay
        self._momentum = np.zeros_like(weights)

    def step(self, gradient: Floats, rate: float) -> None:
        self._momentum *= BETA1
        self._momentum += gradient
        self._weights *= 1 - rate * self._weight_decay
        self._weights -= rate * MUON_GAIN * nearly_orthogonal(gradient + BETA1 * self._momentum)


def nearly_orthogonal(matrix: Floats) -> Floats:
    """The same singular vectors with values near 1, by Newton and Schulz's iteration."""
    matrix = matrix / (math.sqrt(np.vdot(matrix, matrix)) + 1e-12)
    for _ in range(ROUNDS):
        gram = matrix.T @ matrix
        matrix = LINEAR * matrix + matrix @ (CUBIC * gram + QUINTIC * gram @ gram)
    return matrix
