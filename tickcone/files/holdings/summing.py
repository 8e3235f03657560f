"""Lots and accounts, added up to one position for each symbol."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from tickcone.errors import BadInput
from tickcone.files.holdings.kinds import COINS
from tickcone.files.holdings.money import DOLLAR
from tickcone.files.holdings.results import (
    Cash,
    Entry,
    Holdings,
    Position,
    Uncovered,
    check_holding_count,
)

_OTHER_DOLLARS = re.compile(r".*\.(TO|V|NE|CN|AX|NZ|HK|SI|TW|MX)")
_ROUNDING = 0.005  # by which percentages may pass 100


def summed(entries: list[Entry], notes: list[str]) -> Holdings:
    symbols = {entry.symbol for entry in entries if isinstance(entry, Position)}
    dollar = None if any(map(_OTHER_DOLLARS.fullmatch, symbols)) else "USD"
    lots: dict[str, list[Position]] = defaultdict(list)
    balances: dict[str | None, list[float]] = defaultdict(list)
    others: dict[tuple[str, str, str | None], list[float | None]] = defaultdict(list)
    for entry in entries:
        currency = dollar if entry.currency == DOLLAR else entry.currency
        if isinstance(entry, Position):
            lots[entry.symbol].append(replace(entry, currency=currency))
        elif isinstance(entry, Cash):
            balances[currency].append(entry.amount)
        else:
            others[entry.name, entry.kind, currency].append(entry.value)
    check_holding_count(len(lots) + len(others))
    positions = [one for one in map(_position, lots.values()) if _size(one)]
    check_fractions(position.fraction or 0 for position in positions)
    return Holdings(
        positions,
        {currency: total for currency, amounts in balances.items() if (total := _sum(amounts))},
        [
            Uncovered(name, kind, _sum(values), unit)
            for (name, kind, unit), values in others.items()
        ],
        notes + [f"{one} is a fund. The coin is {one}-USD." for one in COINS if one in lots],
    )


def check_fractions(fractions: Iterable[float]) -> None:
    if (whole := sum(fractions)) > 1 + _ROUNDING:
        raise BadInput(f"The percentages add up to {100 * whole:g}%. Make them 100% or less.")


def _position(lots: list[Position]) -> Position:
    currencies = {lot.currency for lot in lots}
    is_uniform = len(currencies) == 1
    position = Position(
        lots[0].symbol,
        _sum(lot.quantity for lot in lots),
        _sum(lot.amount for lot in lots) if is_uniform else None,
        _sum(lot.fraction for lot in lots),
        currencies.pop() if is_uniform else None,
        next((lot.price for lot in lots if lot.price and is_uniform), None),
    )
    if _size(position) is None:
        raise BadInput(
            f"{position.symbol} is given more than once, in measures that can't be added. "
            "Give it in shares, in one currency or as a percentage."
        )
    return position


def _size(position: Position) -> float | None:
    sizes = (position.quantity, position.amount, position.fraction)
    return next((size for size in sizes if size is not None), None)


def _sum(parts: Iterable[float | None]) -> float | None:
    """None if any part is unknown. Rounded, so that lots of 0.1 and 0.2 cancel a sale of 0.3."""
    known = list(parts)
    return None if None in known else round(math.fsum(filter(None, known)), 10)
