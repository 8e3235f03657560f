"""The price equation, run forwards: P(t) = P(t−1) + Σ weight·factor(t) + σZ."""

import math
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Matrix, Vector
from tickcone.errors import BadInput
from tickcone.prices.bars import Bars
from tickcone.stats.equation_parameters import EquationParameters, EquationWeights

FACTORS = tuple(EquationWeights.model_fields)
HIGHEST_PRICE = 1e12
USUAL_VOLUME = 2e6


@dataclass(frozen=True)
class Simulation:
    bars: Bars
    factors: Matrix  # (bar, factor): the values that moved each bar's close, in FACTORS' order


def simulate(parameters: EquationParameters, dates: Days, rng: np.random.Generator) -> Simulation:
    # One row of draws a bar, so that a longer run with the same seed extends a shorter one.
    economy, shock, trading = np.split(rng.standard_normal((len(dates), 10)).T, [5, 6])
    weights = np.array([getattr(parameters.weights, name) for name in FACTORS])
    with np.errstate(over="ignore", invalid="ignore"):  # the walk names the day of an overflow
        drivers = _drivers(parameters, economy)
        pushes = (drivers * weights[:6]).sum(axis=1) + parameters.noise * shock[0]
    close, momentum, volatility = _walk(parameters, pushes, dates).T
    return Simulation(
        _bars_around(dates, close, trading), np.column_stack([drivers, momentum, volatility])
    )


def _drivers(p: EquationParameters, z: Matrix) -> Matrix:
    """G, I, R, E, S and C: the factors that don't depend on the price."""
    t = np.arange(z.shape[1], dtype=np.float64)
    earnings_season = 1 + np.sin(np.pi * t / p.earnings_cycle)
    maturity = 1 / (1 + np.exp(-p.scale_speed * (t - p.scale_midpoint)))
    return np.column_stack(
        [
            p.growth_amplitude * np.sin(2 * np.pi * t / p.business_cycle) + p.growth_noise * z[0],
            p.inflation_start * np.exp(-p.inflation_decay * t) + p.inflation_noise * z[1],
            p.rate_level + p.rate_noise * z[2],
            p.earnings_start * np.exp(p.earnings_growth * t) * earnings_season,
            p.scale_limit * maturity + p.scale_noise * z[3],
            1 / (t + p.season_cycle) + p.competition_noise * z[4],
        ]
    )


def _walk(p: EquationParameters, pushes: Vector, dates: Days) -> Matrix:
    """Rows of P, M and V. Before the first bar the price is taken to have stood still."""
    window = p.volatility_window
    prices = [p.start_price] * max(window, p.momentum_lag)
    rows = [(p.start_price, 0.0, 0.0)]
    for t, push in enumerate(pushes[1:].tolist(), start=1):
        recent = prices[-window:]
        momentum = prices[-1] - prices[-p.momentum_lag]
        volatility = math.dist(recent, [sum(recent) / window] * window) / math.sqrt(window)
        price = (
            prices[-1] + push + p.weights.momentum * momentum + p.weights.volatility * volatility
        )
        if not 0 < price < HIGHEST_PRICE:
            raise _refusal(price, t, dates[t])
        prices.append(price)
        rows.append((price, momentum, volatility))
    return np.array(rows)


def _refusal(price: float, t: int, date: np.datetime64) -> BadInput:
    if price <= 0:
        return BadInput(
            f"The simulated price reaches zero on day {t + 1} ({date}). "
            "Try another seed, a higher start_price, less noise or fewer days."
        )
    return BadInput(
        f"The simulation overflows on day {t + 1} ({date}): a factor is infinite or the price "
        f"passes {HIGHEST_PRICE:g}. Use smaller weights or growth rates, or fewer days."
    )


def _bars_around(dates: Days, close: Vector, z: Matrix) -> Bars:
    """Opens, ranges and volumes that suit the closes: wider and busier on days that move."""
    move = np.diff(np.log(close), prepend=np.log(close[0]))
    recent_total = np.convolve(np.abs(move), np.ones(20))[: len(move)]
    usual = recent_total / np.clip(np.arange(len(move)), 1, 20)
    opening = close * np.exp(-0.8 * move + 0.4 * usual * z[0])
    high = np.maximum(opening, close) * np.exp(0.5 * usual * np.abs(z[1]))
    low = np.minimum(opening, close) * np.exp(-0.5 * usual * np.abs(z[2]))
    surprise = np.divide(np.abs(move), usual, out=np.ones_like(move), where=usual > 0)
    volume = np.round(USUAL_VOLUME * (0.7 + 0.3 * surprise) * np.exp(0.25 * z[3]))
    return Bars(dates, opening, high, low, close.copy(), volume)
