"""One distribution of the log return, from which bands, levels, volatility and odds are all read.

It is given by its quantiles at the levels of GRID. Between and beyond those, the quantile is a
straight line in the level's log-odds, which makes the far tails exponential.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from tickcone.arrays import Floats, Indices, Matrix, Vector, outer
from tickcone.kept import student_quantiles

BANDS = ("lo95", "lo90", "lo80", "lo50", "median", "hi50", "hi80", "hi90", "hi95")
LEVELS = np.array([0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975])
MEDIAN = BANDS.index("median")
GRID = np.sort([*LEVELS, 0.001, 0.004, 0.01, 0.17, 0.375, 0.625, 0.83, 0.99, 0.996, 0.999])
AT_LEVELS = np.searchsorted(GRID, LEVELS)
CENTRE = len(GRID) // 2
NORMAL = np.array([NormalDist().inv_cdf(level) for level in GRID])
JUMP_FREEDOM = 8  # of the Student's t that a jump follows


def _log_odds(levels: Floats) -> Floats:
    log_odds: Floats = np.log(levels / (1 - levels))
    return log_odds


_GRID_LOG_ODDS = _log_odds(GRID)


def interpolation(points: Floats, knots: Floats) -> Matrix:
    """The matrix that takes values at the knots to the straight lines between and beyond them."""
    left = (np.searchsorted(knots, points) - 1).clip(0, len(knots) - 2)
    share = ((points - knots[left]) / (knots[left + 1] - knots[left]))[:, None]
    weights: Matrix = (1 - share) * np.eye(len(knots))[left] + share * np.eye(len(knots))[left + 1]
    return weights


def student_t(freedom: float) -> Vector:
    """Student's quantiles on GRID, scaled to a variance of one."""
    if isinstance(freedom, int):
        unscaled = student_quantiles(*GRID.tolist())[freedom]
    else:
        from scipy.special import stdtrit

        unscaled = stdtrit(freedom, GRID)
    quantiles: Vector = unscaled * np.sqrt((freedom - 2) / freedom)
    return quantiles


def on_grid(bands: Floats) -> Floats:
    """Quantiles at LEVELS, filled in and carried on into the tails as Student's t would be."""
    t = student_t(5)
    quantiles: Floats = bands @ interpolation(t, t[AT_LEVELS]).T
    return quantiles


def _covariance_form() -> Matrix:
    """C such that q·C·q is the variance, by the midpoint rule over the log-odds."""
    log_odds = np.arange(-20, 20, 0.02) + 0.01
    mass = 1 / np.cosh(log_odds / 2) ** 2
    mass /= mass.sum()
    weights = interpolation(log_odds, _GRID_LOG_ODDS)
    weights -= mass @ weights
    form: Matrix = weights.T @ (mass[:, None] * weights)
    return form


_COVARIANCE_FORM = _covariance_form()


def jumped(quantiles: Floats, variance: Floats, places: Indices | slice = slice(None)) -> Floats:
    """With an independent jump added to each distribution, at these `places` of GRID."""
    median = quantiles[..., CENTRE, None]
    reach = np.square(quantiles[..., places] - median)
    reach += outer(variance, student_t(JUMP_FREEDOM)[places] ** 2)
    np.sqrt(reach, out=reach)
    reach *= np.sign(NORMAL[places])
    reach += median
    return reach


@dataclass(frozen=True)
class Distribution:
    """The log return up to each horizon. Every answer is shaped (origin, horizon, …)."""

    quantiles: Floats  # (origin, horizon, level of GRID), strictly ascending in the level
    days: Floats  # (horizon,)
    # By origin and horizon, the parts of the variance that come from reports, and before the first.
    report_share: Floats | float = 0.0
    share_before_report: Floats | float = 1.0

    @property
    def bands(self) -> Floats:
        """The quantiles at LEVELS."""
        return self.quantiles[..., AT_LEVELS]

    @property
    def volatility(self) -> Floats:
        """The standard deviation."""
        reach = self.quantiles - self.quantiles[..., CENTRE, None]
        weighted = np.tensordot(_COVARIANCE_FORM, reach.T, 1).T
        deviation: Floats = np.sqrt(np.einsum("...l,...l->...", weighted, reach))
        return deviation

    def with_jumps(self, variance: Floats, days_before: Floats) -> "Distribution":
        """With independent jumps of this variance added, shaped (origin, horizon).

        `days_before` is how many days pass from each origin before the first.
        """
        share = variance / (variance + self.volatility**2)
        both = jumped(self.quantiles, variance)
        before = (1 - share) * np.minimum(days_before[:, None] / self.days, 1)
        return Distribution(both, self.days, share, before)

    def at(self, levels: Floats) -> Floats:
        quantiles: Floats = self.quantiles @ interpolation(_log_odds(levels), _GRID_LOG_ODDS).T
        return quantiles

    def chance_below(self, move: Floats) -> Floats:
        quantiles = self.quantiles
        left = ((quantiles < move[..., None]).sum(axis=-1) - 1).clip(0, len(GRID) - 2)
        low, high = (np.take_along_axis(quantiles, left[..., None] + n, -1)[..., 0] for n in (0, 1))
        share = (move - low) / np.maximum(high - low, 1e-15)
        log_odds = _GRID_LOG_ODDS[left] + share * np.diff(_GRID_LOG_ODDS)[left]
        chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
        return chance
