"""Walking forward: each origin is forecast by a model that was fitted before it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from tickcone.arrays import Days, Floats, Indices, Mask, NamedArrays
from tickcone.errors import BadInput
from tickcone.evaluation.accuracy import Accuracy, accuracy_of
from tickcone.evaluation.folds import Fit, Fold, first_fitted, fit_fold
from tickcone.evaluation.odds import count_events
from tickcone.evaluation.scoring import pinball
from tickcone.evaluation.situations import Counts, count_situations, holds_a_report, wildness
from tickcone.models.distribution import BANDS, LEVELS, Distribution
from tickcone.models.history import History
from tickcone.models.interface import FitOptions, Forecaster
from tickcone.models.market import NO_MARKET, Market
from tickcone.models.returns import outcomes
from tickcone.models.table import BASELINES, MODELS
from tickcone.models.usable import MIN_BARS, forecastable
from tickcone.prices.series import PriceSeries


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
    situations: Mapping[tuple[str, int], Counts]  # the same
    events: Indices | None = None  # the tested model's `count_events`


def late_start_note(plan: Plan, series: PriceSeries, walk: Walk) -> str | None:
    """Tells if bars after the start went ungraded because they lie before a break in the prices."""
    first_usable = forecastable(series).date[0]
    if (
        first_usable > series.bars.date[0]
        and walk.days[0] > series.bars.date[series.bars.date >= plan.folds[0].start][0]
    ):
        return (
            f"{series.symbol} is tested only from {walk.days[0]}: its prices before {first_usable} "
            "can't be joined to the later ones."
        )
    return None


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
    quantiles, events = [], []
    for some, distribution in _distributions(plan, fits, history, origins):
        quantiles.append(distribution.bands)
        events.append(count_events(distribution, history.bars, origins[some], plan.horizons))
    bands = np.vstack(quantiles)
    later = history.trading_days[history.sessions[-1] + 1 :][: max(plan.horizons)]
    close = history.bars.close
    padded = np.append(close, np.full(max(plan.horizons), np.nan))
    rows: NamedArrays = {
        "origins": history.bars.date[origins],
        "closes": close[origins],
        "quantiles": bands.astype(np.float32),
        "actual": padded[origins[:, None] + np.array(plan.horizons)],
        "days": np.append(history.bars.date[origins[0] :], later),
    }
    return replace(graded(plan, history, origins, bands), events=np.sum(events, axis=0)), rows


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
    return walk_of(forecasts, outcome, history, origins, plan.horizons)


def walk_of(
    forecasts: Mapping[str, Floats],
    outcome: Floats,
    history: History,
    origins: Indices,
    horizons: Sequence[int],
) -> Walk:
    """Grades each forecaster's bands, by name, against outcomes shaped (origin, horizon)."""
    losses = {name: pinball(outcome, one).astype(np.float32) for name, one in forecasts.items()}
    wild, reported = wildness(history)[origins], holds_a_report(history, origins, horizons)
    accuracy, situations = {}, {}
    for (name, forecast), (column, horizon) in product(forecasts.items(), enumerate(horizons)):
        if (known := np.isfinite(losses[name][:, column])).any():
            rows = outcome[known, column], forecast[known, column]
            accuracy[name, horizon] = accuracy_of(*rows)
            situations[name, horizon] = count_situations(
                *rows, wild[known], reported[known, column]
            )
    return Walk(tuple(horizons), history.bars.date[origins], losses, accuracy, situations)


def _distributions(
    plan: Plan, fits: Sequence[Fit], history: History, origins: Indices
) -> Iterator[tuple[Mask, Distribution]]:
    """For each fold with a model: which of the origins it holds, and their forecasts."""
    for fold, model in fits:
        if isinstance(model, Forecaster) and (some := fold.holds(history.bars.date[origins])).any():
            yield some, model.distribution(history, plan.market, origins[some], plan.horizons)


def _forecasts(plan: Plan, fits: Sequence[Fit], history: History, origins: Indices) -> Floats:
    """The bands; NaN at the origins whose fold has no model."""
    quantiles = np.full((len(origins), len(plan.horizons), len(LEVELS)), np.nan)
    for some, distribution in _distributions(plan, fits, history, origins):
        quantiles[some] = distribution.bands
    return quantiles


def row_columns(
    rows: NamedArrays, horizons: Sequence[int], wanted: slice = slice(None)
) -> NamedArrays:
    """`walk_forward`'s arrays as a flat table in prices, with a row for each origin and horizon."""
    origins, closes = rows["origins"][wanted], rows["closes"][wanted]
    prices = closes[:, None, None] * np.exp(rows["quantiles"][wanted].astype(np.float64))
    # Rows stored without their days have consecutive origins, which reach to the last bar.
    days = np.append(rows.get("days", rows["origins"]), np.datetime64("NaT", "D"))
    targets = days.take(np.searchsorted(days, origins)[:, None] + np.array(horizons), mode="clip")
    return {
        "origin": origins.repeat(len(horizons)),
        "horizon": np.tile(horizons, len(origins)),
        **dict(zip(BANDS, prices.reshape(-1, len(BANDS)).T, strict=True)),
        "actual": rows["actual"][wanted].ravel(),
        "last_close": closes.repeat(len(horizons)),
        "target": targets.ravel(),
    }
