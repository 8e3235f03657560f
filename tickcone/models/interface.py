"""What every model can do: fit, predict, and turn into arrays and back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, Literal, Self

import numpy as np

from tickcone.arrays import Floats, Indices, NamedArrays
from tickcone.errors import BadInput
from tickcone.models.history import History
from tickcone.models.market import Market

LEVELS = np.array([0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975])
BANDS = ("lo95", "lo90", "lo80", "lo50", "median", "hi50", "hi80", "hi90", "hi95")
MEDIAN = BANDS.index("median")
NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])

LossName = Literal["mse", "mae"]


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    loss: LossName = "mse"


class Forecaster(ABC):
    """The base of every model. A subclass is a frozen dataclass of its fitted parameters."""

    name: ClassVar[str]
    title: ClassVar[str]
    in_plain_words: ClassVar[str] = ""  # how evidence refers to it, if it learns from nothing
    # "pool": one fit on many tickers serves any. "ticker": each ticker has a fit of its own.
    learns_from: ClassVar[Literal["pool", "ticker", "nothing"]]
    is_baseline: ClassVar[bool] = False  # Backtests score every model beside these.
    reads_factors: ClassVar[bool] = False  # whether it wants `History.factors`
    takes_loss: ClassVar[bool] = False  # whether `FitOptions.loss` has any effect

    @classmethod
    def fit(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        """Learns from the bars dated before `until`, or from all. Raises BadInput if too few.

        A model that learns from one ticker gets one history.
        """
        return cls()

    @abstractmethod
    def predict(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        """Quantiles of the log return, shaped (origin, horizon, level), finite and in order.

        `origins` are ascending bar numbers from MIN_BARS - 1 on. The answer for one of them uses
        nothing that became known after that bar closed.
        """

    def to_arrays(self) -> NamedArrays:
        """All that was fitted. A model that trains in steps includes its `loss_curve`."""
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(**{name: array[()] for name, array in arrays.items()})


def long_enough(
    histories: Sequence[History], until: np.datetime64 | None, bars: int
) -> list[History]:
    """The part before `until` of each history that has so many bars there; at least one."""
    known = (history.before(until) for history in histories)
    if not (usable := [history for history in known if len(history.bars) >= bars]):
        before = "" if until is None else f" before {until}"
        raise BadInput(f"Training needs a ticker with {bars} bars{before}. Add a longer history.")
    return usable
