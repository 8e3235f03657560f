"""What counts as a ticker symbol."""

import re

from tickcone.advice import Advice, Remedy
from tickcone.errors import BadInput
from tickcone.prices.spellings import respelled

MAX_LENGTH = 24
SIMULATED_PREFIX = "SIM-"

# Symbols enter providers' URLs unescaped, so nothing that means something in a path may pass.
_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]*")


def parse_symbol(text: str) -> str:
    """The standard spelling, so that BRK.B, brk-b and NYSE:BRK/B are one ticker."""
    name = text.strip()
    symbol = respelled(name.upper()) if name.isascii() and len(name) <= 3 * MAX_LENGTH else ""
    if len(symbol) > MAX_LENGTH or not _SYMBOL.fullmatch(symbol):
        raise BadInput(
            f"{text[:40]!r} is not a ticker symbol. Use up to {MAX_LENGTH} letters, digits and "
            ". - _ = &, as in AAPL, BRK-B, ^GSPC, EURUSD=X or 7203.T."
        )
    return symbol


def symbol_or_none(text: str) -> str | None:
    try:
        return parse_symbol(text)
    except BadInput:
        return None


def standard_label(label: str) -> str:
    """A frame's name for a ticker stays as it is, unless it is another spelling of a symbol."""
    symbol = symbol_or_none(label)
    return symbol if symbol and symbol != label.upper() else label


def look_up(text: str) -> Remedy:
    return Remedy(f"look up {text[:100]}", {"q": text[:100]}, "GET /search")


def unknown_to(provider: str, symbol: str) -> Advice:
    cause = f"{provider} doesn't know {symbol}: it is mistyped, delisted or a name."
    return Advice("unknown_symbol", cause, look_up(symbol))


def is_simulated(symbol: str) -> bool:
    return symbol.startswith(SIMULATED_PREFIX)
