"""The distribution of a portfolio's gain, as a blend of two views.

From the parts: the holdings' own forecasts added up, times the share of their swings that has
lately been left after they offset each other. From the whole: the model, run on the past of today's
weights as if that were one ticker. One holding has only the first, and a hedge only the second.
"""

from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Vector
from tickcone.models.distribution import CENTRE, NORMAL, Distribution
from tickcone.models.returns import MIN_VARIANCE, ewma, variance
from tickcone.portfolio.exposures import Exposures
from tickcone.portfolio.filling import filled
from tickcone.portfolio.parts import Part, Question, modelled_parts

HALF_LIVES = (10, 60, 500)  # of the swings and of how they offset each other; these are averaged
MEMORY = 1500  # days before the first origin that those means read
LAG_HALF_LIFE, LAG_PRIOR_DAYS = 750, 100
# Holdings fall together more than they rise together. Where half their swings cancel, the lower
# edges reach this much further, the upper ones less far, and the median rises, in deviations.
TILT = np.where(NORMAL < 0, 0.06, -0.08)
MEDIAN_TILT = 0.04


@dataclass(frozen=True)
class Swings:
    """The recent past as seen from each origin, which is the last axis."""

    returns: Matrix  # (factor, day), with no gaps and no reports' jumps
    volatility: Matrix  # of each factor's day
    undiversified: Vector  # the portfolio's volatility over the sum of its factors'


@dataclass(frozen=True)
class Outlook:
    """By origin and horizon. `moves` are to gains in money what log returns are to a price."""

    moves: Distribution
    curvature: Floats  # one over the value, for one long holding; negative for a short
    swings: Swings
    parts: dict[int, Part]
    deviations: Floats  # of each factor's ordinary log return, shaped (factor, origin, horizon)

    def gains(self, moves: Floats) -> Floats:
        """Quantiles of `moves` in money. Long holdings can't lose more than they are worth."""
        curvature = self.curvature[..., None]
        gains: Floats = np.expm1((curvature * moves).clip(max=50)) / curvature
        return gains


def outlook_of(exposures: Exposures, question: Question) -> Outlook:
    """The answer for an origin uses nothing later, though the first one chooses what is modelled.

    Some factor's slope must not be zero.
    """
    origins, days = question.origins, np.array(question.horizons, float)
    slope, second = exposures.derivatives()
    returns = filled(exposures, origins[0], with_noise=True)
    parts = modelled_parts(exposures, returns, question)
    for row, part in parts.items():
        if part.quiet_returns is not None:
            returns[row] = np.where(np.isnan(part.quiet_returns), returns[row], part.quiet_returns)
    swings = _swings(returns, slope, origins)
    left = swings.undiversified[:, None]
    lag = _lagged_correlation(returns, slope, origins) if exposures.closes_apart else 0 * left
    summed, deviations, modelled = _summed_parts(parts, slope, swings.volatility, days)

    total = np.tensordot(np.abs(slope), deviations, 1)
    convexity, unsigned = (np.tensordot(s, deviations**2, 1) for s in (second, np.abs(second)))
    direction = convexity / unsigned  # from 1 if all is long to −1 if all is short
    direction[np.abs(direction) < 1e-9] = 1e-9
    curvature = direction / np.minimum(total**2 / unsigned, exposures.gross)

    # Medians don't add up, but means do, and each lies half a variance above its median.
    parts_median = (
        summed[..., CENTRE] + modelled * (convexity - curvature * (left * total) ** 2) / 2
    )
    parts_reach = _reach(summed) * (left * _lag_factor(lag, days) / modelled)[..., None]
    past_gains = slope @ returns + np.einsum("f,fd,fd->d", second, returns, returns) / 2
    history = exposures.as_one_ticker(past_gains / exposures.gross)
    whole = question.forecaster.distribution(history, question.market, origins, question.horizons)
    whole_median = exposures.gross * (
        whole.quantiles[..., CENTRE] + (1 - curvature * exposures.gross) * whole.volatility**2 / 2
    )
    # The model sees for itself when moves are undone, but takes it for luck when they carry on.
    whole_reach = _reach(whole.quantiles) * exposures.gross
    whole_reach = whole_reach * _lag_factor(lag.clip(min=0), days)[..., None]

    trust, tilt = left * modelled * bool(parts), 4 * left * (1 - left) * direction
    median = whole_median + trust * (parts_median - modelled * whole_median)
    median += MEDIAN_TILT * tilt * left * total
    reach = whole_reach + trust[..., None] * (parts_reach - whole_reach)
    moves = Distribution(median[..., None] + reach * np.exp(TILT * tilt[..., None]), days)
    jumps = np.sum([slope[row] ** 2 * part.jump_variance for row, part in parts.items()], axis=0)
    if jumps.any():
        moves = moves.with_jumps(jumps, np.zeros(len(origins)))
    return Outlook(moves, curvature, swings, parts, deviations)


def _reach(quantiles: Floats) -> Floats:
    reach: Floats = quantiles - quantiles[..., CENTRE, None]
    return reach


def _swings(returns: Matrix, slope: Vector, origins: Indices) -> Swings:
    first = max(origins[0] - MEMORY, 0)
    recent, at = returns[:, first : origins[-1] + 1], origins - first
    squares = np.vstack([recent, slope @ recent / np.abs(slope).sum()]) ** 2
    variances = np.array([_running_means(squares, half_life, at) for half_life in HALF_LIVES])
    own = np.maximum(variances[:, :-1], MIN_VARIANCE)
    summed = np.abs(slope) @ np.sqrt(own) / np.abs(slope).sum()
    left = np.sqrt((np.maximum(variances[:, -1], MIN_VARIANCE) / summed**2).mean(axis=0))
    return Swings(recent, np.sqrt(own.mean(axis=0)), left.clip(max=1))


def _running_means(values: Matrix, half_life: float, at: Indices) -> Matrix:
    """`ewma` at a few days, as one product; for many factors that is several times as fast."""
    if len(at) > 1:
        return ewma(values, half_life)[:, at].astype(np.float64)
    means: Matrix = values @ recency(values.shape[1], half_life)[:, None]
    return means


def recency(count: int, half_life: float) -> Vector:
    """The weights of an exponential mean that ends on the last of so many days."""
    weights: Vector = 0.5 ** (np.arange(count)[::-1] / half_life)
    weights /= weights.sum()
    return weights


def _summed_parts(
    parts: dict[int, Part], slope: Vector, volatility: Matrix, days: Floats
) -> tuple[Floats, Floats, Matrix]:
    """The modelled factors' quantiles in money, as if all went wrong together.

    Also each factor's deviation, and the share of their sum that is modelled. The other factors
    are expected to calm down or flare up as the modelled ones are.
    """
    summed = np.zeros((volatility.shape[1], len(days), len(NORMAL)))
    if not parts:
        return summed, volatility[..., None] * np.sqrt(days), np.ones((len(summed), 1))
    for row, part in parts.items():
        summed += slope[row] * part.ordinary.quantiles[..., :: int(np.sign(slope[row]))]
    rows, sizes = list(parts), np.abs(slope)
    own = np.array([part.ordinary.volatility for part in parts.values()])
    recent = (sizes[rows] @ volatility[rows])[:, None]
    deviations = volatility[..., None] * (np.tensordot(sizes[rows], own, 1) / recent)
    deviations[rows] = own
    return summed, deviations, recent / (sizes @ volatility)[:, None]


def _lagged_correlation(returns: Matrix, slope: Vector, origins: Indices) -> Matrix:
    """How much of a day's move carries on because another market had closed before the news.

    That is the portfolio's correlation with its own day before, less what each factor has alone.
    """
    first = max(origins[0] - MEMORY, 0)
    own = slope[:, None] * returns[:, first : origins[-1] + 1] / np.abs(slope).sum()
    whole = own.sum(axis=0)
    across = np.append(0, whole[1:] * whole[:-1] - (own[:, 1:] * own[:, :-1]).sum(axis=0))
    # In units of the variance about then, or one crash would decide it for years.
    products, squares = ewma(np.array([across, whole**2]) / variance(whole, 30), LAG_HALF_LIFE)
    lag: Vector = (products / np.maximum(squares, 1e-9))[origins - first]
    return (lag * origins / (origins + LAG_PRIOR_DAYS)).clip(-0.45, 0.5)[:, None]


def _lag_factor(lag: Matrix, days: Floats) -> Floats:
    """In k days, k − 1 pairs of neighbours each add twice their covariance."""
    factor: Floats = np.sqrt(1 + 2 * lag * (1 - 1 / days))
    return factor
