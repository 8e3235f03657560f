"""Every model, by name. Requests, backtests, jobs and the dashboard's menus all follow from it."""

from tickcone.errors import BadInput
from tickcone.models.baselines import CentredEwma, Ewma, FixedBand
from tickcone.models.classic.model import ClassicLstm
from tickcone.models.garch import Garch
from tickcone.models.har import Har
from tickcone.models.interface import Forecaster
from tickcone.models.lstm.model import PooledLstm

_TABLE: list[type[Forecaster]] = [
    PooledLstm,
    ClassicLstm,
    FixedBand,
    Ewma,
    Garch,
    Har,
]

MODELS = {model.name: model for model in _TABLE}
BASELINES = {model.name: model for model in _TABLE if model.is_baseline}
# They need no fit, so they are always ready, and each forecast's evidence is measured beside them.
RULES = {model.name: model() for model in _TABLE if model.learns_from == "nothing"}
DEFAULT = PooledLstm
FALLBACK = CentredEwma()

# Raise it when stored arrays would no longer load or mean the same, and keep reading the old.
FORMAT = 2


def model_named(name: str) -> type[Forecaster]:
    if name not in MODELS:
        raise BadInput(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[name]
