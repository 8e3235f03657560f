"""Walking forward: each origin is forecast by a model that was fitted before it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tickcone.arrays import Days, Floats, Indices
from tickcone.errors import BadInput
from tickcone.evaluation.accuracy import Accuracy, accuracy_of, pooled_accuracy
from tickcone.evaluation.scoring import Comparison, Losses, compare, pinball
from tickcone.models.baselines import BASELINES
from tickcone.models.garch import fit_garch
from tickcone.models.interface import LEVELS, MIN_BARS, Forecaster, History
from tickcone.models.market import Market
from tickcone.models.series import outcomes

MODEL = "model"
FORECASTERS = (MODEL, *BASELINES, "garch")


@dataclass(frozen=True)
class Fold:
    """Origins dated from `start` and before `end`. Their model sees only bars before `start`."""

    start: np.datetime64
    end: np.datetime64


@dataclass(frozen=True)
class Walk:
    """One ticker's backtest, in float32 because hundreds are held at once."""

    horizons: tuple[int, ...]
    origins: Indices
    days: Days
    quantiles: Floats  # the model's log returns, shaped (origin, horizon, level)
    losses: Mapping[str, Floats]  # by forecaster, shaped (origin, horizon); NaN where ungraded
    accuracy: Mapping[tuple[str, int], Accuracy]  # by forecaster and horizon, where graded


@dataclass(frozen=True)
class Score:
    """`versus` holds the comparison with each other baseline, on the origins that both have."""

    horizon: int
    forecaster: str
    accuracy: Accuracy
    versus: Mapping[str, Comparison]


@dataclass(frozen=True)
class Summary:
    """`tickers` is in the order of the walks. A forecaster with nothing graded has no score."""

    tickers: list[list[Score]]
    pooled: list[Score]


def folds(
    start_day: np.datetime64, last_day: np.datetime64, refit: Literal["yearly", "never"]
) -> list[Fold]:
    """Folds that cover both days and all between; yearly ones part on 1 January."""
    if start_day > last_day:
        return []
    years = np.arange(start_day.astype("datetime64[Y]"), last_day.astype("datetime64[Y]")) + 1
    starts = [start_day, *(years.astype("datetime64[D]") if refit == "yearly" else [])]
    ends = [*starts[1:], last_day + np.timedelta64(1, "D")]
    return [Fold(start, end) for start, end in zip(starts, ends, strict=True)]


def walk(
    history: History,
    market: Market,
    fitted: Sequence[tuple[Fold, Forecaster]],
    horizons: Sequence[int],
) -> Walk:
    """Forecasts from every origin in the folds, which ascend, beside the baselines."""
    fold_of = np.full(len(history.bars), -1)
    for number, (fold, _) in enumerate(fitted):
        fold_of[(fold.start <= history.bars.date) & (history.bars.date < fold.end)] = number
    fold_of[: MIN_BARS - 1] = -1
    origins = np.flatnonzero(fold_of >= 0)

    shape = (len(origins), len(horizons), len(LEVELS))
    quantiles = {name: np.full(shape, np.nan) for name in FORECASTERS}
    for number in np.unique(fold_of[origins]):
        fold, model = fitted[number]
        rows, seen = fold_of[origins] == number, history.before(fold.end)
        for name, forecaster in _entrants(model, history, fold).items():
            quantiles[name][rows] = forecaster.predict(seen, market, origins[rows], horizons)

    outcome = outcomes(history.bars.close, origins, horizons)
    losses = {name: pinball(outcome, quantiles[name]).astype(np.float32) for name in FORECASTERS}
    accuracy = {
        (name, horizon): accuracy_of(outcome[graded, column], quantiles[name][graded, column])
        for name in FORECASTERS
        for column, horizon in enumerate(horizons)
        if (graded := np.isfinite(losses[name][:, column])).any()
    }
    days = history.bars.date[origins]
    return Walk(
        tuple(horizons), origins, days, quantiles[MODEL].astype(np.float32), losses, accuracy
    )


def summarise(walks: Sequence[Walk]) -> Summary:
    """Scores walks that share their horizons."""
    return Summary([_scores([one]) for one in walks], _scores(walks) if walks else [])


def _entrants(model: Forecaster, history: History, fold: Fold) -> dict[str, Forecaster]:
    entrants: dict[str, Forecaster] = {MODEL: model}
    entrants.update(BASELINES.items())
    with suppress(BadInput):
        entrants["garch"] = fit_garch(history, fold.start)
    return entrants


def _scores(walks: Sequence[Walk]) -> list[Score]:
    scores = []
    for column, horizon in enumerate(walks[0].horizons):
        graded = {
            name: [one.accuracy[name, horizon] for one in walks if (name, horizon) in one.accuracy]
            for name in FORECASTERS
        }
        present = [name for name in FORECASTERS if graded[name]]
        for name in present:
            versus = {
                rival: compare([_paired(one, name, rival, column) for one in walks], horizon)
                for rival in present
                if rival not in (name, MODEL)
            }
            scores.append(Score(horizon, name, pooled_accuracy(graded[name]), versus))
    return scores


def _paired(one: Walk, name: str, rival: str, column: int) -> Losses:
    ours, theirs = one.losses[name][:, column], one.losses[rival][:, column]
    both = np.isfinite(ours + theirs)
    return Losses(one.days[both], ours[both], theirs[both])
