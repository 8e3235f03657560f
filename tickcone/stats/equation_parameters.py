"""The constants of the price equation. Time t counts bars from the first, which is t = 0."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

LARGEST = 1e6


def _constant(default: float, meaning: str, low: float = -LARGEST, high: float = LARGEST) -> Any:
    return Field(default, description=meaning, ge=low, le=high)


class _Constants(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class EquationWeights(_Constants):
    """What one unit of each factor adds to the day's price change."""

    growth: float = _constant(0.02, "α₁, on economic growth G")
    inflation: float = _constant(-0.004, "α₂, on inflation I")
    rate: float = _constant(-0.004, "α₃, on the risk-free rate R")
    earnings: float = _constant(0.025, "β₁, on earnings per share E")
    scale: float = _constant(0.005, "β₂, on the company's scale S")
    competition: float = _constant(-0.3, "β₃, on competition C")
    momentum: float = _constant(0.005, "δ₁, on momentum M; from 0.25 on the price runs away")
    volatility: float = _constant(0.01, "δ₂, on volatility V")


class EquationParameters(_Constants):
    """P(t) = P(t−1) + α₁G + α₂I + α₃R + β₁E + β₂S + β₃C + δ₁M + δ₂V + σZ."""

    start_price: float = _constant(100.0, "P(0), the first close", low=1e-6)
    noise: float = _constant(1.2, "σ, the standard deviation of the day's own shock", low=0)
    weights: EquationWeights = Field(EquationWeights(), description="The eight factors' weights")

    growth_amplitude: float = _constant(2.0, "y in G = y·sin(2πt/T_B) + N₁Z₁")
    business_cycle: float = _constant(1500.0, "T_B, the business cycle in bars", low=1)
    growth_noise: float = _constant(0.5, "N₁, the noise in growth", low=0)

    inflation_start: float = _constant(3.0, "Θ in I = Θ·e^(−λ₀t) + N₂Z₂")
    inflation_decay: float = _constant(0.0002, "λ₀, inflation's decay per bar", low=-1, high=1)
    inflation_noise: float = _constant(0.5, "N₂, the noise in inflation", low=0)

    rate_level: float = _constant(3.0, "r₀ in R = r₀ + N₃Z₃")
    rate_noise: float = _constant(0.25, "N₃, the noise in the risk-free rate", low=0)

    earnings_start: float = _constant(2.0, "E₀ in E = E₀·e^(μt)·[1 + sin(πt/T_E)]")
    earnings_growth: float = _constant(0.00003, "μ, earnings growth per bar", low=-1, high=1)
    earnings_cycle: float = _constant(63.0, "T_E, half of the earnings cycle in bars", low=1)

    scale_limit: float = _constant(1.0, "S_max in S = S_max/(1 + e^(−K₀(t−t₀))) + N₅Z₅")
    scale_speed: float = _constant(0.002, "K₀, how fast the company grows", low=-100, high=100)
    scale_midpoint: float = _constant(1250.0, "t₀, the bar at which it has half its final scale")
    scale_noise: float = _constant(0.1, "N₅, the noise in scale", low=0)

    season_cycle: float = _constant(63.0, "T_S in C = 1/(t + T_S) + N₆Z₆, in bars", low=1)
    competition_noise: float = _constant(0.1, "N₆, the noise in competition", low=0)

    momentum_lag: int = _constant(5, "L in M = P(t−1) − P(t−L)", low=2, high=250)
    volatility_window: int = _constant(
        20, "N: V is the standard deviation of P(t−1) … P(t−N)", low=2, high=250
    )
