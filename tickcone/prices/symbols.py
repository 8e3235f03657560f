"""What counts as a ticker symbol."""

import re

from tickcone.errors import BadInput

MAX_LENGTH = 24
SIMULATED_PREFIX = "SIM-"

# Symbols enter providers' URLs unescaped, so nothing that means something in a path may pass.
_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]*")


def parse_symbol(text: str) -> str:
    symbol = text.strip().upper()
    if len(symbol) > MAX_LENGTH or not text.strip().isascii() or not _SYMBOL.fullmatch(symbol):
        raise BadInput(
            f"{text[:40]!r} is not a ticker symbol. Use up to {MAX_LENGTH} letters, digits and "
            ". - _ = &, as in AAPL, BRK-B, ^GSPC, EURUSD=X or 7203.T."
        )
    return symbol


def is_simulated(symbol: str) -> bool:
    return symbol.startswith(SIMULATED_PREFIX)
