"""The names that requests and answers accept, taken from the table of models."""

from typing import TYPE_CHECKING, Literal

from tickcone.models.table import DEFAULT, MODELS, RULES

AUTO = "auto"
TRAINED = [name for name in MODELS if name not in RULES]
# New bars train the default model. Any other trains when asked, in a job of its own name.
ON_DEMAND = [name for name in TRAINED if name != DEFAULT.name]

if TYPE_CHECKING:
    ModelName = str
    ModelChoice = str
    TrainedName = str
    RuleName = str
else:
    ModelName = Literal[*MODELS]
    ModelChoice = Literal[AUTO, *MODELS]
    TrainedName = Literal[*TRAINED]
    RuleName = Literal[*RULES]
