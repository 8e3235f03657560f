"""Reads a portfolio's weights, given as fractions or as amounts of money."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tickcone.advice import Advice, Remedy
from tickcone.arrays import Vector
from tickcone.errors import BadInput
from tickcone.prices.currencies import MARK
from tickcone.stats.panel import Panel
from tickcone.stats.pca import Components, portfolio_risk, principal_components

_WEIGHT = re.compile(rf"([+-]?)\s*({MARK})?\s*([+-]?[\d.]+(?:[eE][+-]?\d+)?)\s*(%|{MARK})?")
# No holding is more than this many times its portfolio, so a larger number is an amount.
_LARGEST_FRACTION = 3
_LEAST_NET_SHARE = 0.01
NO_WEIGHTS = Advice(
    "bad_weights",
    "The weights need one finite number for each holding, not all zero.",
    Remedy("give each its own, as in AAPL:0.6,TLT:0.4", {"weights": None}),
)


class Explained(NamedTuple):
    components: Components
    volatility: float | None = None
    risk_shares: Vector | None = None


def fractions_of(given: Mapping[str, str], units: Mapping[str, str | None]) -> dict[str, float]:
    """Each holding's share of the net value. `units` are the currencies of their prices."""
    numbers, marks = {}, set()
    for symbol, text in given.items():
        numbers[symbol], mark = _number_and_mark(text)
        marks.add(mark)
    if not 0 < (gross := sum(map(abs, numbers.values()))) < math.inf:
        raise BadInput(NO_WEIGHTS)
    if len(marks) > 1:
        raise BadInput(
            "weights mixes units, which can't be added. Give all of them as percentages, or all as "
            "amounts in one currency."
        )
    (mark,), net = marks, sum(numbers.values())
    if mark == "%":
        return {symbol: number / 100 for symbol, number in numbers.items()}
    if not mark and _are_fractions(list(numbers.values())):
        return numbers
    if not mark and len(quoted := {units.get(symbol) for symbol in given} - {None}) > 1:
        raise BadInput(
            f"These holdings are quoted in {' and '.join(sorted(map(str, quoted)))}, so their "
            "amounts can't be added. Write shares of the whole, such as 0.6 or 60%, or convert "
            "them all to one currency and name it, as in 6000USD."
        )
    if net < _LEAST_NET_SHARE * gross:
        raise BadInput(
            f"The amounts in weights net to {net:g}, so they are no shares of a value. Write "
            "fractions of your capital, such as 0.5 and -0.5."
        )
    return {symbol: number / net for symbol, number in numbers.items()}


def explain(panel: Panel, count: int | None, weights: Mapping[str, float]) -> Explained:
    """The components, and where the risk of any `weights` lies. It uses up the panel's returns."""
    names = panel.names
    if absent := sorted(weights.keys() - set(names)):
        reason = panel.left_out.get(absent[0], "It is not among the tickers analysed.")
        raise BadInput(f"weights names {absent[0]}, whose risk can't be measured here. {reason}")
    held = np.array([weights.get(name, 0.0) for name in names])
    returns = panel.returns @ held
    found = principal_components(panel.returns, names, count or min(3, len(names)), overwrite=True)
    return Explained(found, *portfolio_risk(found, returns, held)) if weights else Explained(found)


def _number_and_mark(text: str) -> tuple[float, str]:
    match = _WEIGHT.fullmatch(text.strip()) or _WEIGHT.fullmatch(text.strip().upper())
    try:
        sign, before, number, after = match.groups("") if match else ("",) * 4
        return float(sign + number), before + after
    except ValueError:
        raise BadInput(NO_WEIGHTS) from None


def _are_fractions(numbers: list[float]) -> bool:
    """Whole numbers that add up to more than one, as in 1,1,2, are parts of a whole."""
    are_parts = all(number.is_integer() for number in numbers) and sum(numbers) > 1
    return max(map(abs, numbers)) <= _LARGEST_FRACTION and not are_parts
