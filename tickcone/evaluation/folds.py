"""The periods of a backtest, and a model fitted before each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from tickcone.advice import Advice, Remedy, joined
from tickcone.arrays import Days, Mask
from tickcone.errors import BadInput
from tickcone.models.history import History
from tickcone.models.interface import FitOptions, Forecaster
from tickcone.prices.series import Extent

Refit = Literal["yearly", "never"]


@dataclass(frozen=True)
class Fold:
    """Origins dated from `start` and before `end`. Their model sees only bars before `start`."""

    start: np.datetime64
    end: np.datetime64

    def holds(self, days: Days) -> Mask:
        return (self.start <= days) & (days < self.end)


# A fold's model, or why there is none. The folds ascend.
Fit = tuple[Fold, Forecaster | BadInput]


def folds(start_day: np.datetime64, last_day: np.datetime64, refit: Refit) -> list[Fold]:
    """Folds that cover both days and all between; yearly ones part on 1 January."""
    if start_day > last_day:
        return []
    years = np.arange(start_day.astype("datetime64[Y]"), last_day.astype("datetime64[Y]")) + 1
    starts = [start_day, *(years.astype("datetime64[D]") if refit == "yearly" else [])]
    ends = [*starts[1:], last_day + np.timedelta64(1, "D")]
    return [Fold(start, end) for start, end in zip(starts, ends, strict=True)]


def folds_for(tickers: Sequence[Extent], start: date, refit: Refit) -> list[Fold]:
    """From `start` to the newest bar."""
    first, last = min(one.first_date for one in tickers), max(one.last_date for one in tickers)
    if not first < start < last:
        cause = (
            f"The test must begin inside the history, {first} to {last}: the model trains on the "
            "days before, and is tested on those after."
        )
        raise BadInput(Advice("bad_start", cause, Remedy("choose another day", {"start": None})))
    return folds(np.datetime64(start), np.datetime64(last), refit)


def fit_fold(
    model: type[Forecaster], histories: Sequence[History], fold: Fold, options: FitOptions
) -> Fit:
    try:
        return fold, model.fit(histories, fold.start, options)
    except BadInput as refusal:
        return fold, refusal


def first_fitted(fits: Sequence[Fit]) -> Fold:
    """The first fold that has a model. Raises BadInput if none has."""
    for fold, model in fits:
        if isinstance(model, Forecaster):
            return fold
    later = Remedy("choose a later day", {"start": None})
    cause = "Too little comes before the test's first day."
    raise BadInput(joined(cause, str(fits[-1][1]), later, code="bad_start"))
