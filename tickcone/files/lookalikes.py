"""Columns that only their values tell from closes: tickers named C or V, and returns."""

import re

import numpy as np

from tickcone.arrays import Vector
from tickcone.errors import BadInput
from tickcone.files.header import Header
from tickcone.files.results import Options
from tickcone.files.unlabelled import is_volume, sample_values
from tickcone.files.words import fold

_RETURN = re.compile(
    r"return|rendite|rendement|rendimiento|retorno|change|pct|percent|%|variation|доходность|收益率"
    r"|(?<![a-z])(?:(?:log)?rets?|chg|diff)(?![a-z])"
)
_ENOUGH_ROWS = 10


def fit_their_roles(header: Header, places: dict[str, int], options: Options) -> bool:
    """Whether columns headed O, H, L, C or V behave as one ticker's bars."""
    columns = dict(zip(places, sample_values(header, list(places.values()), options), strict=True))
    close = columns.pop("close", None)
    if close is None:
        return False
    usual_move = _typical(np.diff(close))
    for role, values in columns.items():
        if role == "volume":
            is_jumpy = _typical(np.diff(values)) > 0.15 * _typical(values)
            if not (is_volume(values, close) or is_jumpy or not _typical(values)):
                return False
        elif _typical(values - close) > max(3 * usual_move, 0.01 * _typical(close)):
            return False
    return True


def refuse_returns(header: Header, place: int, heading: str, options: Options) -> None:
    """A yield may be below zero too, but it stays on its side from one day to the next."""
    [values] = sample_values(header, [place], options)
    values = values[np.isfinite(values) & (values != 0)]
    flips = len(values) >= _ENOUGH_ROWS and (np.diff(np.sign(values)) != 0).mean() > 0.25
    is_named = _RETURN.search(fold(heading).replace("exchange", ""))
    if flips or (is_named and len(values) and (values.min() < 0 or _typical(values) < 2)):
        named = f", {heading[:40]!r}," if heading else ""
        raise BadInput(
            f"Column {place + 1}{named} holds returns or changes, not prices. Export closing "
            "prices, or compound the returns into an index and head it 'Close'."
        )


def _typical(values: Vector) -> float:
    known = np.abs(values[np.isfinite(values)])
    return float(np.median(known)) if len(known) else 0.0
