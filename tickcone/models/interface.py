"""What every model can do: fit, predict, and turn into arrays and back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self, final

import numpy as np

from tickcone.arrays import Floats, Indices, NamedArrays
from tickcone.errors import BadInput
from tickcone.models.distribution import AT_LEVELS, Distribution, jumped
from tickcone.models.history import History
from tickcone.models.market import Market
from tickcone.models.ordinary import AFTERSHOCK, traded_days, without_reports

LossName = Literal["mse", "mae"]


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    loss: LossName = "mse"


class Forecaster(ABC):
    """The base of every model. A subclass is a frozen dataclass of its fitted parameters.

    It implements `learn` and `quantiles`, and callers use `fit`, `distribution` and `predict`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    in_plain_words: ClassVar[str] = ""  # how evidence refers to it, if it learns from nothing
    # "pool": one fit on many tickers serves any. "ticker": each ticker has a fit of its own.
    learns_from: ClassVar[Literal["pool", "ticker", "nothing"]]
    is_baseline: ClassVar[bool] = False  # Backtests score every model beside these.
    reads_reports: ClassVar[bool] = False  # whether its ranges step out where a report is due
    reads_market: ClassVar[bool] = False  # whether its forecasts use the pool's mood
    reads_factors: ClassVar[bool] = False  # whether it wants `History.factors`
    takes_loss: ClassVar[bool] = False  # whether `FitOptions.loss` has any effect

    @classmethod
    def learn(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        """Fits to ordinary days, all dated before any `until`. Raises BadInput if they are too few.

        A model that learns from one ticker gets one history.
        """
        return cls()

    @abstractmethod
    def quantiles(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        """The log return over ordinary days, shaped (origin, horizon, level of GRID).

        It is finite and ascends with the level. `origins` are bar numbers in order, from
        MIN_BARS - 1 on. The answer for one uses nothing that became known after that bar closed.
        """

    @final
    @classmethod
    def fit(
        cls, histories: Sequence[History], until: np.datetime64 | None, options: FitOptions
    ) -> Self:
        """Learns from the bars dated before `until`, or from all."""
        days = [traded_days(history.before(until))[0] for history in histories]
        if cls.reads_reports:
            days = [without_reports(history)[0] for history in days]
        return cls.learn(days, until, options)

    @final
    def distribution(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Distribution:
        """The forecast from each origin, with the jumps of the reports that were due then."""
        ordinary, jumps = self.ordinary_and_jumps(history, market, origins, horizons)
        return ordinary.with_jumps(*jumps) if jumps else ordinary

    @final
    def ordinary_and_jumps(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> tuple[Distribution, tuple[Floats, Floats] | None]:
        """The forecast without reports, and the arguments of its `with_jumps` if any are known."""
        traded, place = traded_days(history)
        days = np.array(horizons, float)
        if not (self.reads_reports and len(history.schedule.date)):
            quantiles = self.quantiles(traded, market, place[origins], horizons)
            return Distribution(quantiles, days), None
        quiet, jump_variance = without_reports(traded)
        ordinary = Distribution(self.quantiles(quiet, market, place[origins], horizons), days)
        counts, before_first = history.schedule.coming(
            history.bars.date[origins],
            history.sessions[origins],
            [*horizons, *(horizon - 1 for horizon in horizons)],
        )
        by_the_day, by_the_day_before = np.hsplit(counts, 2)
        due = by_the_day + AFTERSHOCK * by_the_day_before
        return ordinary, (due * jump_variance[place[origins], None], before_first)

    @final
    def predict(
        self, history: History, market: Market, origins: Indices, horizons: Sequence[int]
    ) -> Floats:
        """The distribution's nine bands, shaped (origin, horizon, level of LEVELS)."""
        ordinary, jumps = self.ordinary_and_jumps(history, market, origins, horizons)
        return jumped(ordinary.quantiles, jumps[0], AT_LEVELS) if jumps else ordinary.bands

    def to_arrays(self) -> NamedArrays:
        """All that was fitted. A model that trains in steps includes its `loss_curve`."""
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(**{name: array[()] for name, array in arrays.items()})


def long_enough(
    histories: Sequence[History], until: np.datetime64 | None, bars: int
) -> list[History]:
    """The histories that have so many bars; at least one."""
    if not (usable := [history for history in histories if len(history.bars) >= bars]):
        tested = f" before {until}, and more to test it on: about {bars * 4 // 3} in all"
        raise BadInput(
            f"Training needs a ticker with {bars} days of prices"
            f"{'' if until is None else tested}. Add a longer history."
        )
    return usable
