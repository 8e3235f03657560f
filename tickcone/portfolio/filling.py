"""Stand-ins for the returns that a short or stale history lacks, so that it shortens no other.

Factors are taken in turn, the most complete first. Each is regressed on the gains of those before
it, which is the one covariance that the portfolio's variance depends on.
"""

from zlib import crc32

import numpy as np

from tickcone.arrays import Days, Matrix, Vector
from tickcone.models.returns import MAX_RETURN
from tickcone.portfolio.exposures import Exposures
from tickcone.prices.exchanges import is_currency_pair

FITTED_DAYS = 500
# What to expect of a new listing or an exchange rate, and how many days of its own that is worth.
NEW_LISTING, NEW_RATE, PRIOR_DAYS = (0.035, 0.4), (0.006, 0.0), 10  # volatility, correlation
_NOISE_DAYS = 4096


def filled(exposures: Exposures, known_until: int, *, with_noise: bool) -> Matrix:
    """The returns with no NaN, from fits on the days up to row `known_until`.

    Without noise a stand-in is the move to expect. With it, it also has the right variance.
    """
    missing = np.isnan(exposures.returns)
    missing[:, 0] = False
    returns = np.where(missing, 0, exposures.returns)
    returns[:, 0] = 0
    if with_noise:
        returns.clip(-MAX_RETURN, MAX_RETURN, out=returns)
    if not missing.any():
        return returns
    slope, _ = exposures.derivatives()
    real = ~missing
    real[:, 0] = False
    listed = np.logical_or.accumulate(real, axis=1)
    # Apart, since a long history that has stopped is best continued from a short one that goes on.
    for gaps in (missing & listed, missing & ~listed):
        lacking = gaps.sum(axis=1)
        gains, net = (slope * (lacking == 0)) @ returns, slope[lacking == 0].sum()
        for row in np.argsort(lacking, kind="stable")[(lacking == 0).sum() :]:
            own, symbol = returns[row], exposures.factors[row].symbol
            fitted = np.flatnonzero(real[row, : known_until + 1])[-FITTED_DAYS:]
            volatility, correlation = NEW_RATE if is_currency_pair(symbol) else NEW_LISTING
            lately = gains[: known_until + 1][-FITTED_DAYS:]
            beta, residual = _fit(
                own[fitted], gains[fitted], lately, volatility, correlation * np.sign(net)
            )
            own[gaps[row]] = beta * gains[gaps[row]]
            if with_noise:
                own[gaps[row]] += residual * _noise(symbol, exposures.days[gaps[row]])
            gains += slope[row] * own
            net += slope[row]
    return returns


def _fit(
    own: Vector, others: Vector, lately: Vector, volatility: float, correlation: float
) -> tuple[float, float]:
    """The slope of `own` on `others`, and the deviation around it. The prior fades out wholly."""
    prior = PRIOR_DAYS * max(1 - len(own) / (6 * PRIOR_DAYS), 0)
    spread = np.sqrt(np.mean(lately**2))
    own_squares = own @ own + prior * volatility**2
    other_squares = others @ others + prior * spread**2
    products = own @ others + prior * correlation * volatility * spread
    beta = products / other_squares if other_squares else 0.0
    return beta, np.sqrt(max(own_squares - beta * products, 0) / (len(own) + prior))


def _noise(symbol: str, days: Days) -> Vector:
    """The same for a symbol and day on every run, and of even size, so that it adds no luck."""
    draws = np.random.default_rng(crc32(symbol.encode())).standard_normal((_NOISE_DAYS // 32, 32))
    draws /= np.sqrt(np.mean(draws**2, axis=1, keepdims=True))
    noise: Vector = (draws - draws.mean()).ravel()[days.astype(int) % _NOISE_DAYS]
    return noise
