"""The textbook baseline: GJR-GARCH(1, 1) with Student-t errors, fitted by `arch`."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tickcone.arrays import Floats, Indices
from tickcone.errors import BadInput
from tickcone.models.distribution import student_t
from tickcone.models.history import History
from tickcone.models.interface import FitOptions, Forecaster
from tickcone.models.market import Market
from tickcone.models.returns import daily_returns, decayed_sum

# With a shorter past the fit is poor, and beating it would prove nothing.
MIN_GARCH_BARS = 750
PERCENT = 100  # the unit that arch's optimiser is tuned for; it scales a quiet series further


@dataclass(frozen=True)
class Garch(Forecaster):
    """σ²(t+1) = ω + (α + γ·[e < 0])·e² + β·σ²(t), where e is the return in percent, less μ."""

    name, title = "garch", "GARCH"
    learns_from = "ticker"
    is_baseline = True

    mu: float
    omega: float
    alpha: float
    gamma: float
    beta: float
    nu: float
    first_variance: float

    @classmethod
    def learn(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        returns = PERCENT * daily_returns(histories[0].bars.close)
        if len(returns) < MIN_GARCH_BARS or not returns.any():
            before = "" if until is None else f" before {until}"
            raise BadInput(
                f"GARCH needs {MIN_GARCH_BARS} bars of moving prices{before}. Add a longer history."
            )

        from arch import arch_model

        with warnings.catch_warnings(action="ignore"):
            model = arch_model(returns, p=1, o=1, q=1, dist="t", rescale=True)
            fit = model.fit(disp="off", show_warning=False)
        mu, omega, alpha, gamma, beta, nu = fit.params.tolist()
        mu, omega = mu / fit.scale, omega / fit.scale**2
        volatility = np.asarray(fit.conditional_volatility) / fit.scale
        # The optimiser can report success far from any sensible fit.
        fits = abs(mu - returns.mean()) < returns.std() and volatility.mean() < 3 * returns.std()
        if fit.convergence_flag or not np.isfinite(fit.params).all() or not fits:
            raise BadInput("GARCH did not converge on these prices. Choose another model.")
        first_variance = float(volatility[0]) ** 2
        # The optimiser may end a hair past α + γ ≥ 0, which would let a crash make σ² negative.
        return cls(mu, omega, alpha, max(gamma, -alpha), beta, nu, first_variance)

    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        error = PERCENT * daily_returns(history.bars.close) - self.mu
        news = self.omega + (self.alpha + self.gamma * (error < 0)) * error**2
        news[0] += self.beta * self.first_variance
        tomorrow = decayed_sum(news, self.beta)[origins]

        days = np.array(horizons)
        left = (self.alpha + self.gamma / 2 + self.beta) ** np.arange(days.max())
        added = self.omega * (left.cumsum() - left)
        total = np.outer(tomorrow, left.cumsum()[days - 1]) + added.cumsum()[days - 1]
        shape = student_t(self.nu)
        in_percent: Floats = self.mu * days[:, None] + np.sqrt(total)[..., None] * shape
        return in_percent / PERCENT
