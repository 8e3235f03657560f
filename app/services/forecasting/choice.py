"""Chooses the forecaster for one ticker and horizon, by its evidence."""

from dataclasses import dataclass

import numpy as np

from app.schemas.forecasts import ModelName
from app.services.forecasting.serving import Served
from app.services.series import Series
from tickcone.arrays import Matrix
from tickcone.errors import BadInput
from tickcone.evaluation.evidence import Assessment, assess, from_last_bar, validation_cut
from tickcone.models.baselines import BASELINES
from tickcone.models.interface import Forecaster, History


@dataclass(frozen=True)
class Choice:
    name: ModelName
    forecaster: Forecaster
    assessment: Assessment
    note: str | None = None


def choose(series: Series, history: History, served: Served, wanted: str, horizon: int) -> Choice:
    model = served.model
    since = model.cut if model else validation_cut([history])

    def assessed(forecaster: Forecaster) -> Assessment:
        return assess(forecaster, history, served.market, since, [horizon])[0]

    ewma = BASELINES["ewma"]
    if not model:
        if wanted not in ("auto", "ewma"):
            raise BadInput(f"{served.reason} Meanwhile model=auto serves the EWMA baseline.")
        return Choice("ewma", ewma, assessed(ewma), served.reason)

    stored = served.validations.get((series.symbol, series.version))
    known = {one.horizon: one for one in stored.assessments} if stored else {}
    assessment = known.get(horizon) or assessed(model.validator)
    if wanted == "auto" and assessment.verdict == "worse":
        fallback = assessed(ewma)
        # The fixed band may be what won, and EWMA may then be worse still.
        if (fallback.loss_vs_baseline or 1) < (assessment.loss_vs_baseline or 1):
            note = "The LSTM did clearly worse than a simple baseline on this ticker."
            return Choice("ewma", ewma, fallback, note)
    return Choice(model.kind, model.forecaster, assessment)


def ahead(
    series: Series, history: History, served: Served, forecaster: Forecaster, days: int
) -> Matrix:
    """`from_last_bar`, as training stored it if neither these bars nor the market have changed."""
    model, stored = served.model, served.validations.get((series.symbol, series.version))
    is_current = (
        model and forecaster is model.forecaster and model.pool_digest == served.market_version
    )
    if is_current and stored and days <= len(stored.ahead):
        return np.array(stored.ahead[:days])
    return from_last_bar(forecaster, history, served.market, days).astype(np.float64)


def summary_of(choice: Choice) -> str:
    """The verdict in one sentence for a beginner."""
    scores = choice.assessment
    days = f"{scores.horizon}-day ranges"
    if scores.verdict == "too_little_data" or scores.loss_vs_baseline is None:
        return (
            f"There is too little unseen history to tell how good these {days} are, so treat "
            "them as a rough guide."
        )
    rule = {
        "ewma": "a simple rule based on recent swings",
        "fixed_band": "a fixed band around the last price",
    }[scores.baseline]
    gap = f"{abs(1 - scores.loss_vs_baseline):.1%}"
    judged = {
        "better": f"scored {gap} better than {rule}, which is more than luck",
        "worse": f"scored {gap} worse than {rule}, which is more than bad luck",
        "no_better": f"did no better than {rule}, beyond what luck explains",
    }[scores.verdict]
    if choice.name == scores.baseline:
        judged = f"came from {rule}, the better of our two baselines"
    return (
        f"On {scores.windows:,} past days that the model had not seen, its {days} {judged}, and "
        f"the 80% range held the real price {scores.cover80:.0%} of the time."
    )
