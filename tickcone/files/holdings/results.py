"""What a file of holdings says. Money is in whole units: pounds, never pence."""

from dataclasses import dataclass
from typing import NamedTuple

from tickcone import limits
from tickcone.errors import TooLarge


@dataclass(frozen=True)
class Position:
    """Sized by `quantity` if it has one, else by `amount` of money, else by `fraction` of all.

    `currency` is that of `amount` and `price`, which need not be the one that it is quoted in.
    """

    symbol: str
    quantity: float | None = None
    amount: float | None = None
    fraction: float | None = None
    currency: str | None = None
    price: float | None = None


@dataclass(frozen=True)
class Uncovered:
    """`kind` is option, future, warrant, cfd, bond, cd, or unidentified if it has no symbol."""

    name: str
    kind: str
    value: float | None
    currency: str | None


@dataclass(frozen=True)
class Holdings:
    """`cash` is by currency, and under None where the file doesn't say."""

    positions: list[Position]
    cash: dict[str | None, float]
    uncovered: list[Uncovered]
    notes: list[str]


class Cash(NamedTuple):
    amount: float
    currency: str | None


Entry = Position | Uncovered | Cash


def check_holding_count(count: int) -> None:
    if count > limits.HOLDINGS:
        raise TooLarge(f"There are more than {limits.HOLDINGS:,} holdings. Split the portfolio.")
