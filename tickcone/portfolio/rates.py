"""Quoted units, and the exchange rates that lead from one currency to another."""

from collections.abc import Container
from typing import NamedTuple

from tickcone.errors import BadInput
from tickcone.prices.currencies import subunits_of

DOLLAR = "USD"
HUBS = (DOLLAR, "EUR")  # the currencies that a rate may be reached through
_WHOLE = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS", "KWF": "KWD"}
_COINS = ("BTC", "ETH", "USDT", "USDC")  # Other coins are quoted in these.


class Leg(NamedTuple):
    """A price that a value is multiplied by (`power` 1) or divided by (−1)."""

    symbol: str
    power: int


def whole_currency(unit: str) -> tuple[str, float]:
    """The currency of a quoted unit, and how much of it one unit is: GBp is 0.01 GBP."""
    if unit in _WHOLE:
        return _WHOLE[unit], 1 / subunits_of(unit)
    return unit.upper(), 1.0


def subunit_of(unit: str | None) -> str | None:
    """GBp, for pounds and for pence."""
    return next((part for part, whole in _WHOLE.items() if unit in (part, whole)), None)


def parse_currency(text: str) -> str:
    code = text.strip()
    if whole := _WHOLE.get(code) or _WHOLE.get(code.upper()):
        raise BadInput(f"{code} is a fraction of {whole}. Give money in {whole}.")
    if not ((len(code) == 3 or code.upper() in _COINS) and code.isascii() and code.isalpha()):
        raise BadInput(f"{text[:40]!r} is not a currency. Use three letters, as in USD or EUR.")
    return code.upper()


def pair_symbols(source: str, target: str) -> list[Leg]:
    """Each way in which the rate may be stored, starting with the one to fetch."""

    def names(first: str, second: str) -> list[str]:
        if first in _COINS:
            return [f"{first}-{second}"]
        return [f"{first}{second}=X", *[f"{second}=X"] * (first == DOLLAR)]

    legs = [Leg(name, 1) for name in names(source, target)]
    inverse = [Leg(name, -1) for name in names(target, source)]
    # Providers round to a few decimals, which leaves little of a yen's price in dollars.
    usual = target == DOLLAR and source not in ("EUR", "GBP", "AUD", "NZD", *_COINS)
    usual |= source == DOLLAR and target in ("EUR", "GBP", "AUD", "NZD", *_COINS)
    return inverse + legs if usual else legs + inverse


def routes(source: str, target: str, stored: Container[str]) -> list[tuple[Leg, ...]]:
    """The ways from `source` to `target` among the stored pairs: direct, or through a hub."""

    def direct(first: str, second: str) -> list[Leg]:
        return [leg for leg in pair_symbols(first, second) if leg.symbol in stored]

    if source == target:
        return [()]
    found: list[tuple[Leg, ...]] = [(leg,) for leg in direct(source, target)]
    for hub in (hub for hub in HUBS if hub not in (source, target)):
        found += [(a, b) for a in direct(source, hub) for b in direct(hub, target)]
    return found


def pairs_to_fetch(source: str, target: str, stored: Container[str]) -> list[str]:
    """Nothing if a route is stored. Otherwise the dollar's pairs, which every currency has."""
    if routes(source, target, stored):
        return []
    lacking = (
        one
        for one in (source, target)
        if not any(len(legs) < 2 for legs in routes(one, DOLLAR, stored))
    )
    return [pair_symbols(one, DOLLAR)[0].symbol for one in lacking]
