"""How a forecaster did on one ticker's days that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tickcone.arrays import Days, Floats
from tickcone.errors import BadInput
from tickcone.evaluation.accuracy import accuracy_of
from tickcone.evaluation.scoring import Losses, Verdict, compare, pinball
from tickcone.models.history import History
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.models.outlook import day_by_day
from tickcone.models.returns import outcomes
from tickcone.models.table import FALLBACK, RULES
from tickcone.models.usable import MIN_BARS

TRAINING_SHARE = 0.75


@dataclass(frozen=True)
class Assessment:
    """`baseline` is the one that did better here. `windows` counts origins, which overlap."""

    horizon: int
    verdict: Verdict = "too_little_data"
    baseline: str = FALLBACK.name
    mse: float | None = None
    mae: float | None = None
    mae_vs_last_price: float | None = None
    loss_vs_baseline: float | None = None
    cover80: float | None = None
    cover95: float | None = None
    windows: int = 0


def validation_cut(pool: Sequence[History]) -> np.datetime64:
    """The day before which 75% of the pool's bars lie.

    One day serves all tickers, or one's training would show the years that validate another.
    """
    if not any(len(history.bars) for history in pool):
        raise BadInput("There are no prices to train on. Refresh or import a ticker first.")
    days = np.sort(np.concatenate([history.bars.date for history in pool]))
    cut: np.datetime64 = days[int(TRAINING_SHARE * len(days))]
    return cut


def assess(
    forecaster: Forecaster,
    history: History,
    market: Market,
    since: np.datetime64,
    horizons: Sequence[int],
) -> list[Assessment]:
    """One assessment per horizon, over the origins dated from `since` whose outcome is known."""
    bars = history.bars
    first = max(int(np.searchsorted(bars.date, since)), MIN_BARS - 1)
    origins = np.arange(first, len(bars) - min(horizons))
    if not len(origins):
        return [Assessment(horizon) for horizon in horizons]
    outcome = outcomes(bars.close, origins, horizons)
    quantiles = forecaster.predict(history, market, origins, horizons)
    rivals = {
        name: pinball(outcome, baseline.predict(history, market, origins, horizons))
        for name, baseline in RULES.items()
    }
    assessments = []
    for column, horizon in enumerate(horizons):
        known = slice(max(len(bars) - horizon - first, 0))
        losses = {name: loss[known, column] for name, loss in rivals.items()}
        rows = bars.date[first:][known], outcome[known, column], quantiles[known, column]
        assessments.append(_judge(horizon, *rows, losses))
    return assessments


def assess_and_forecast(
    validator: Forecaster,
    forecaster: Forecaster,
    history: History,
    market: Market,
    since: np.datetime64,
    horizons: Sequence[int],
) -> tuple[list[Assessment], list[list[float]]]:
    """Both in one call, so that a history travels to a compute process only once."""
    assessments = assess(validator, history, market, since, horizons)
    return assessments, day_by_day(forecaster, history, market, max(horizons)).tolist()


def _judge(
    horizon: int, days: Days, outcome: Floats, quantiles: Floats, rivals: dict[str, Floats]
) -> Assessment:
    if not len(outcome):
        return Assessment(horizon)
    baseline = min(rivals, key=lambda name: rivals[name].sum())
    comparison = compare([Losses(days, pinball(outcome, quantiles), rivals[baseline])], horizon)
    accuracy = accuracy_of(outcome, quantiles)
    last_price_mae = float(np.abs(outcome).mean())
    return Assessment(
        horizon=horizon,
        # Where the price never moved, the narrower band wins, and that shows no skill.
        verdict=comparison.verdict if last_price_mae else "too_little_data",
        baseline=baseline,
        mse=accuracy.mse,
        mae=accuracy.mae,
        mae_vs_last_price=accuracy.mae / last_price_mae if last_price_mae else None,
        loss_vs_baseline=comparison.ratio,
        cover80=accuracy.cover80,
        cover95=accuracy.cover95,
        windows=accuracy.windows,
    )
