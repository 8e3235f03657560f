"""Currencies as files mark them."""

import re

CODES = frozenset(
    "USD EUR GBP JPY CHF CAD AUD NZD CNY HKD SGD INR KRW TWD SEK NOK DKK PLN CZK HUF RUB TRY "  # noqa: SIM905
    "BRL MXN ZAR ILS THB IDR MYR PHP VND SAR AED KWD QAR EGP".split()
)
# The units that some exchanges quote in, and how many of each make one of their currency.
_SUBUNITS = {"GBp": 100, "ZAc": 100, "ILA": 100, "KWF": 1000}
SUBUNIT_FACTORS = (100, 1000)
_SUBUNIT_MARKS = {unit: unit for unit in _SUBUNITS} | {"GBX": "GBp", "GBx": "GBp", "p": "GBp"}
_SIGNS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS"},
    **{"US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
    **{"HK$": "HKD", "S$": "SGD", "NT$": "TWD", "R$": "BRL", "zł": "PLN", "Kč": "CZK", "円": "JPY"},
}
_SHARED_SIGNS = ["$", "¥", "￥", "元", "kr", "kr.", "Rs", "Rs.", "Fr."]
_MEANINGS = {code: code for code in CODES} | _SUBUNIT_MARKS | _SIGNS

MARK = "|".join(map(re.escape, sorted([*_MEANINGS, *_SHARED_SIGNS], key=len, reverse=True)))


def subunits_of(unit: str | None) -> int:
    """100 for pence, and 1 for a whole currency or an unknown one."""
    return _SUBUNITS.get(_SUBUNIT_MARKS.get(unit or "", ""), 1)


def currency_of(marks: set[str]) -> str | None:
    """The one currency that the marks name, if there is one. A bare $ names none."""
    named = {_MEANINGS[mark] for mark in marks if mark in _MEANINGS}
    return named.pop() if len(named) == 1 else None
