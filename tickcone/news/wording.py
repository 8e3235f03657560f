"""Prices and moves in sentences."""

from datetime import date
from typing import Literal, NamedTuple

import numpy as np

# Most important first.
Kind = Literal[
    "outage",
    "failed",
    "split",
    "alert",
    "portfolio",
    "report",
    "outside_band",
    "dividend",
    "gap",
    "volatility",
    "trend_flip",
    "stale",
]


class News(NamedTuple):
    kind: Kind
    date: date
    text: str
    size: float = 0  # Within a kind, the largest comes first.


def figure(number: float, digits: int = 7) -> str:
    """With no exponent or separator. Seven digits leave out the noise of a feed's float32."""
    digits = max(digits, len(f"{abs(number):.0f}"))
    return np.format_float_positional(number, digits, fractional=False, trim="-")


def quoted(price: float, unit: str | None, digits: int = 7) -> str:
    return f"{figure(price, digits)} {unit or ''}".rstrip()


def percent(share: float) -> str:
    return f"{abs(share):.{2 if abs(share) < 0.00995 else 1}%}"


def rose_or_fell(share: float) -> str:
    return f"{'rose' if share > 0 else 'fell'} {percent(share)}" if share else "was unchanged"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
