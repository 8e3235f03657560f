"""What the readers are told, and what they return."""

from dataclasses import dataclass
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from tickcone.arrays import Indices
from tickcone.prices.bars import Action, Bars
from tickcone.prices.periods import Periods

DateOrder = Literal["dmy", "mdy", "ymd"]
Decimal = Literal["point", "comma"]


class Options(NamedTuple):
    """The user's answers to what a file leaves ambiguous."""

    date_order: DateOrder | None
    decimal: Decimal | None
    zone: ZoneInfo | None


class Skipped(NamedTuple):
    line: int
    reason: str
    symbol: str | None = None


@dataclass(frozen=True)
class FileSeries:
    """One ticker's bars; `lines` holds the line of the file that each came from."""

    symbol: str | None
    bars: Bars
    actions: list[Action]
    lines: Indices
    currency: str | None
    notes: list[str]
    payouts_known: Periods


@dataclass(frozen=True)
class PriceFile:
    series: list[FileSeries]
    skipped: list[Skipped]
