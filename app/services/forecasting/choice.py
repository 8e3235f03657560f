"""Chooses the forecaster for one ticker and horizon, by its evidence."""

from dataclasses import dataclass

import numpy as np

from app.schemas.model_names import AUTO
from app.services.forecasting.serving import Served
from app.services.series import Series
from tickcone.advice import Remedy, joined
from tickcone.arrays import Matrix
from tickcone.errors import BadInput
from tickcone.evaluation.evidence import Assessment, assess, validation_cut
from tickcone.models.history import History
from tickcone.models.interface import Forecaster
from tickcone.models.outlook import day_by_day
from tickcone.models.table import DEFAULT, FALLBACK, RULES


@dataclass(frozen=True)
class Choice:
    forecaster: Forecaster
    assessment: Assessment
    note: str | None = None


def without_model(served: Served) -> BadInput:
    baseline = Remedy("show the EWMA baseline meanwhile", {"model": AUTO})
    return BadInput(joined(served.reason, baseline))


def choose(series: Series, history: History, served: Served, wanted: str, horizon: int) -> Choice:
    model = served.model
    since = model.cut if model else validation_cut([history])

    def assessed(forecaster: Forecaster) -> Assessment:
        return assess(forecaster, history, served.market, since, [horizon])[0]

    if not model:
        if wanted != AUTO and wanted not in RULES:
            raise without_model(served)
        rule = RULES.get(wanted, FALLBACK)
        return Choice(rule, assessed(rule), served.reason)

    stored = served.validations.get((series.symbol, series.version))
    assessment = (stored and stored.assessment(horizon)) or assessed(model.validator)
    if wanted == AUTO and assessment.verdict == "worse":
        fallback = assessed(FALLBACK)
        # Another rule may be what won, and the fallback may then be worse still.
        if (fallback.loss_vs_baseline or 1) < (assessment.loss_vs_baseline or 1):
            note = f"The {DEFAULT.title} did clearly worse than a simple baseline on this ticker."
            return Choice(FALLBACK, fallback, note)
    return Choice(model.forecaster, assessment)


def ahead(
    series: Series, history: History, served: Served, forecaster: Forecaster, days: int
) -> Matrix:
    """`day_by_day`, as training stored it if neither these bars nor the market have changed."""
    model, stored = served.model, served.validations.get((series.symbol, series.version))
    is_current = (
        model and forecaster is model.forecaster and model.pool_digest == served.market_version
    )
    if is_current and stored and days <= len(stored.ahead):
        return np.array(stored.ahead[:days])
    return day_by_day(forecaster, history, served.market, days)
