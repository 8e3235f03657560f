"""Checks what callers pass, and tells them what was left out."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from inspect import currentframe
from itertools import takewhile
from numbers import Integral, Real
from pathlib import Path
from traceback import walk_stack
from typing import TypeVar, get_args

import numpy as np
import pandas as pd

from tickcone import limits
from tickcone.errors import BadInput, TickconeWarning
from tickcone.models.interface import FitOptions, LossName
from tickcone.models.outlook import HIGHEST_LEVEL, LOWEST_LEVEL, MOST_LEVELS
from tickcone.prices.series import PriceSeries
from tickcone.prices.symbols import standard_label

DateLike = str | date | np.datetime64
Result = TypeVar("Result")

_REMARKS_SHOWN = 5


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise BadInput(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def one_of(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise BadInput(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def day_of(name: str, value: DateLike) -> date:
    """Text must be ISO, since 01/02/2024 means different days in different places."""
    if isinstance(value, DateLike):
        stamp = pd.to_datetime(value, format="ISO8601", errors="coerce")
        if not pd.isna(stamp):
            return stamp.date()
    raise BadInput(f"{name} must be a date such as '2024-01-31', not {value!r}.")


def period_of(start: DateLike | None, end: DateLike | None) -> tuple[date | None, date | None]:
    first = None if start is None else day_of("start", start)
    last = None if end is None else day_of("end", end)
    if first and last and first > last:
        raise BadInput(f"start ({first}) is after end ({last}). Swap them.")
    return first, last


def warn(remarks: Sequence[str]) -> None:
    """One warning for them all, attributed to the caller's own line."""
    if not remarks:
        return
    more = [f"And {len(remarks) - _REMARKS_SHOWN:,} more."] * (len(remarks) > _REMARKS_SHOWN)
    package = str(Path(__file__).parents[1])
    ours = takewhile(
        lambda at: at[0].f_code.co_filename.startswith(package), walk_stack(currentframe())
    )
    text = "\n".join([*remarks[:_REMARKS_SHOWN], *more])
    warnings.warn(text, TickconeWarning, stacklevel=len(list(ours)) + 1)


def for_each(
    tickers: Iterable[PriceSeries], work: Callable[[PriceSeries], Result]
) -> dict[str, Result]:
    """`work`'s results by symbol. A refused ticker is left out with a warning, unless all are."""
    results, refusals = {}, {}
    for series in tickers:
        try:
            results[series.symbol] = work(series)
        except BadInput as refusal:
            refusals[series.symbol] = refusal
    if not results:
        raise next(iter(refusals.values()))
    warn([f"{symbol} was left out. {refusal}" for symbol, refusal in refusals.items()])
    return results


def fit_options(seed: int, loss: LossName = "mse") -> FitOptions:
    one_of("loss", loss, get_args(LossName))
    return FitOptions(whole_number("seed", seed, 0, 2**32 - 1), loss)


def horizon_of(days: int | None, until: DateLike | None) -> tuple[int | None, date | None]:
    return (
        None if days is None else whole_number("days", days, 1, limits.FORECAST_DAYS),
        None if until is None else day_of("until", until),
    )


def horizons_of(horizons: int | Iterable[int]) -> list[int]:
    listed = horizons if isinstance(horizons, Iterable) else [horizons]
    days = sorted({whole_number("A horizon", one, 1, limits.FORECAST_DAYS) for one in listed})
    if not days:
        raise BadInput("horizons is empty. Give at least one, as in horizons=[10].")
    return days


def levels_of(levels: float | Iterable[float] | None) -> list[float]:
    listed = [] if levels is None else list(levels) if isinstance(levels, Iterable) else [levels]
    valid = [
        float(one)
        for one in listed
        if isinstance(one, Real) and LOWEST_LEVEL <= float(one) <= HIGHEST_LEVEL
    ]
    if len(valid) < len(listed) or len(valid) > MOST_LEVELS:
        raise BadInput(
            f"levels must be up to {MOST_LEVELS} fractions from {LOWEST_LEVEL} to {HIGHEST_LEVEL}, "
            "as in levels=[0.01, 0.3]."
        )
    return list(dict.fromkeys(valid))


def prices_by_symbol(
    price: float | Mapping[str, float], symbols: Sequence[str]
) -> dict[str, float]:
    asked = dict(price) if isinstance(price, Mapping | pd.Series) else dict.fromkeys(symbols, price)
    asked = {standard_label(str(label)): one for label, one in asked.items()}
    if not asked or asked.keys() - set(symbols):
        raise BadInput(f"price must name tickers of prices, such as {symbols[0]!r}.")
    for one in asked.values():
        if not isinstance(one, Real) or not 0 < float(one) < np.inf:
            raise BadInput(f"price must be a number above zero, not {one!r}.")
    return asked
