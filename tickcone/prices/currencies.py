"""Currencies as files mark them."""

import re

CODES = frozenset(
    "USD EUR GBP JPY CHF CAD AUD NZD CNY HKD SGD INR KRW TWD SEK NOK DKK PLN CZK HUF RUB TRY "  # noqa: SIM905
    "BRL MXN ZAR ILS THB IDR MYR PHP VND SAR AED".split()
)
_HUNDREDTHS = {"GBp": "GBp", "GBX": "GBp", "GBx": "GBp", "p": "GBp", "ZAc": "ZAc", "ILA": "ILA"}
_SIGNS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS"},
    **{"US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
    **{"HK$": "HKD", "S$": "SGD", "NT$": "TWD", "R$": "BRL", "zł": "PLN", "Kč": "CZK", "円": "JPY"},
}
_SHARED_SIGNS = ["$", "¥", "￥", "元", "kr", "kr.", "Rs", "Rs.", "Fr."]
_MEANINGS = {code: code for code in CODES} | _HUNDREDTHS | _SIGNS

MARK = "|".join(map(re.escape, sorted([*_MEANINGS, *_SHARED_SIGNS], key=len, reverse=True)))


def currency_of(marks: set[str]) -> str | None:
    """The one currency that the marks name, if there is one. A bare $ names none."""
    named = {_MEANINGS[mark] for mark in marks if mark in _MEANINGS}
    return named.pop() if len(named) == 1 else None
