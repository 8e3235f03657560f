"""Walking forward: each origin is forecast by a model that was fitted before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tickcone.arrays import Days, Floats, Indices, NamedArrays
from tickcone.errors import BadInput
from tickcone.evaluation.accuracy import Accuracy, accuracy_of
from tickcone.evaluation.folds import Fit, Fold, first_fitted, fit_fold
from tickcone.evaluation.scoring import pinball
from tickcone.models.history import MIN_BARS, History
from tickcone.models.interface import BANDS, LEVELS, FitOptions, Forecaster
from tickcone.models.market import NO_MARKET, Market
from tickcone.models.returns import outcomes
from tickcone.models.table import BASELINES, MODELS


@dataclass(frozen=True)
class Plan:
    """What all tickers of a backtest share."""

    model: str
    folds: Sequence[Fold]
    horizons: Sequence[int]
    options: FitOptions = field(default_factory=FitOptions)
    market: Market = NO_MARKET
    # By name, the fits of the `pooled_models`. The others are fitted ticker by ticker.
    shared_fits: Mapping[str, Sequence[Fit]] = field(default_factory=dict)

    def fits(self, name: str, history: History) -> Sequence[Fit]:
        return self.shared_fits.get(name) or [
            fit_fold(MODELS[name], [history], fold, self.options) for fold in self.folds
        ]

    def notes(self) -> list[str]:
        """Raises BadInput if the tested model is shared and could not be fitted at all."""
        fits = self.shared_fits.get(self.model)
        if fits and (first := first_fitted(fits)) != self.folds[0]:
            return [f"Origins begin on {first.start}: there was too little to train on."]
        return []


@dataclass(frozen=True)
class Walk:
    """One ticker's grades, in float32 because hundreds are held at once."""

    horizons: tuple[int, ...]
    days: Days  # of the origins
    losses: Mapping[str, Floats]  # by forecaster, shaped (origin, horizon); NaN where ungraded
    accuracy: Mapping[tuple[str, int], Accuracy]  # by forecaster and horizon, where graded


def pooled_models(tested: str) -> list[type[Forecaster]]:
    """Of the tested model and the baselines, those that are fitted once for all tickers."""
    names = dict.fromkeys([tested, *BASELINES])
    return [MODELS[name] for name in names if name in MODELS and MODELS[name].learns_from == "pool"]


def walk_forward(plan: Plan, symbol: str, history: History) -> tuple[Walk, NamedArrays]:
    """The grades of the tested model and the baselines, and what `row_columns` needs."""
    fits = plan.fits(plan.model, history)
    first_fitted(fits)
    tested = np.zeros(len(history.bars), bool)
    for fold, model in fits:
        tested |= fold.holds(history.bars.date) & isinstance(model, Forecaster)
    tested[: MIN_BARS - 1] = False
    if not len(origins := np.flatnonzero(tested)):
        raise BadInput(f"{symbol} has no bar to forecast from after {plan.folds[0].start}.")
    quantiles = _forecasts(plan, fits, history, origins)
    close = history.bars.close
    padded = np.append(close, np.full(max(plan.horizons), np.nan))
    rows: NamedArrays = {
        "origins": history.bars.date[origins],
        "closes": close[origins],
        "quantiles": quantiles.astype(np.float32),
        "actual": padded[origins[:, None] + np.array(plan.horizons)],
    }
    return graded(plan, history, origins, quantiles), rows


def graded(plan: Plan, history: History, origins: Indices, quantiles: Floats) -> Walk:
    """Grades anyone's log returns, shaped (origin, horizon, level), beside the baselines.

    Where `quantiles` is NaN, the baselines are not graded either.
    """
    forecasts = {plan.model: quantiles}
    for name in BASELINES:
        if name != plan.model:
            forecasts[name] = _forecasts(plan, plan.fits(name, history), history, origins)
    outcome = outcomes(history.bars.close, origins, plan.horizons)
    outcome[np.isnan(quantiles[..., 0])] = np.nan
    losses = {name: pinball(outcome, one).astype(np.float32) for name, one in forecasts.items()}
    accuracy = {
        (name, horizon): accuracy_of(outcome[known, column], forecast[known, column])
        for name, forecast in forecasts.items()
        for column, horizon in enumerate(plan.horizons)
        if (known := np.isfinite(losses[name][:, column])).any()
    }
    return Walk(tuple(plan.horizons), history.bars.date[origins], losses, accuracy)


def _forecasts(plan: Plan, fits: Sequence[Fit], history: History, origins: Indices) -> Floats:
    """NaN at the origins whose fold has no model."""
    quantiles = np.full((len(origins), len(plan.horizons), len(LEVELS)), np.nan)
    for fold, model in fits:
        if isinstance(model, Forecaster) and (rows := fold.holds(history.bars.date[origins])).any():
            seen = history.before(fold.end)
            quantiles[rows] = model.predict(seen, plan.market, origins[rows], plan.horizons)
    return quantiles


def row_columns(rows: NamedArrays, horizons: Sequence[int]) -> NamedArrays:
    """`walk_forward`'s arrays as a flat table in prices, with a row for each origin and horizon."""
    prices = rows["closes"][:, None, None] * np.exp(rows["quantiles"].astype(np.float64))
    return {
        "origin": rows["origins"].repeat(len(horizons)),
        "horizon": np.tile(horizons, len(prices)),
        **dict(zip(BANDS, prices.reshape(-1, len(BANDS)).T, strict=True)),
        "actual": rows["actual"].ravel(),
    }
