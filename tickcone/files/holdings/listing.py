"""A broker's code for a holding, turned into the standard symbol of its listing."""

import re
from typing import NamedTuple

from tickcone.prices.spellings import exchange_suffix, on_exchange
from tickcone.prices.symbols import symbol_or_none

ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")

# The main exchange of each country, with its currency.
_MARKETS = [
    market.split()
    for market in [
        "GB GBP .L",
        "CA CAD .TO",
        "AU AUD .AX",
        "NZ NZD .NZ",
        "IN INR .NS",
        "JP JPY .T",
        "HK HKD .HK",
        "\n    SG SGD .SI",
        "KR KRW .KS",
        "TW TWD .TW",
        "CH CHF .SW",
        "SE SEK .ST",
        "NO NOK .OL",
        "DK DKK .CO",
        "PL PLN .WA",
        "\n    TR TRY .IS",
        "IL ILS .TA",
        "ZA ZAR .JO",
        "BR BRL .SA",
        "MX MXN .MX",
        "CN CNY .SS",
        "DE EUR .DE",
        "FR EUR .PA",
        "\n    NL EUR .AS",
        "BE EUR .BR",
        "PT EUR .LS",
        "IT EUR .MI",
        "ES EUR .MC",
        "AT EUR .VI",
        "FI EUR .HE",
    ]
]
_BY_COUNTRY = {country: suffix for country, _, suffix in _MARKETS}
_BY_CURRENCY = {currency: suffix for _, currency, suffix in _MARKETS if currency != "EUR"}
_IN_EUROS = {country: suffix for country, currency, suffix in _MARKETS if currency == "EUR"}
_IN_EUROS |= {"IE": ".DE", "LU": ".DE"}  # the homes of funds, most of which trade on Xetra
# A CUSIP or a SEDOL, which no provider knows.
_REGISTER_NUMBER = re.compile(r"\d{3}[A-Z0-9]{5}\d|[A-Z]\d{4}[A-Z0-9]{3}\d|[B\d][^\WAEIOU]{5}\d")
_SHARE_CLASS = re.compile(r"[A-Z]+[./ ](?:[ABC]|UN?)")
_AMERICAN_NAME = re.compile(r"^(?!.*\b(?:plc|etf|fund|trust)\b).*\b(?:inc|corp|com stk)\b", re.I)
_RUN_TOGETHER = {"BRKA": "BRK-A", "BRKB": "BRK-B", "BFB": "BF-B"}


class Listing(NamedTuple):
    symbol: str
    is_inferred: bool = False


class Clues(NamedTuple):
    """`currency` is the one that the holding is priced in, and not the account's."""

    exchange: str
    currency: str | None
    isin: str
    name: str
    is_coin: bool


def find_listing(code: str, clues: Clues) -> Listing | None:
    """None if there is no code, or it could be another company's on another exchange."""
    code = _bare(code)
    symbol = None if _REGISTER_NUMBER.fullmatch(code) else symbol_or_none(code)
    if not symbol or ISIN.fullmatch(symbol):
        return None
    if clues.is_coin and symbol.isalnum():
        return Listing(f"{symbol}-USD")
    if re.search(r"[.:=^/]\w|-(USD|EUR|GBP)$", code, re.I) and not _SHARE_CLASS.fullmatch(code):
        return Listing(symbol)
    stated = exchange_suffix(clues.exchange, symbol)
    is_abroad = stated is None and clues.isin[:2] == "US" and clues.currency == "EUR"
    if is_abroad and clues.exchange:  # In Germany Apple is APC, which is another company at home.
        return None
    suffix = _inferred_suffix(symbol, clues) if stated is None else stated
    if suffix is None or (not suffix and symbol.isdecimal()):
        return None
    listed = symbol_or_none(on_exchange(symbol, suffix))
    return Listing(listed, is_abroad or (stated is None and bool(suffix))) if listed else None


def _bare(code: str) -> str:
    """Without a broker's own marks: VODl_EQ, AAPL_US_EQ, SAPd, BRK B, TATASTEEL-BE, KO*."""
    code = re.sub(r"(?<=[A-Z0-9]{2})[a-z]?(_EQ)?\**$|(?<=\w{5})-(EQ|BE)$|(?<=\w)_EQ$", "", code)
    code = re.sub(r"_US$", ".US", re.sub(r"^([A-Z]+) ([A-C])$", r"\1.\2", code))
    return _RUN_TOGETHER.get(code, code)


def _inferred_suffix(symbol: str, clues: Clues) -> str | None:
    country = clues.isin[:2]
    if clues.currency in ("USD", "$") or country == "US":
        return ""
    if clues.currency == "EUR":
        return _IN_EUROS.get(country)
    # British brokers price American shares in pence too.
    if clues.currency == "GBP" and not country and _AMERICAN_NAME.search(clues.name):
        return ""
    suffix = _BY_CURRENCY.get(clues.currency) if clues.currency else _BY_COUNTRY.get(country, "")
    if suffix == ".NS" and symbol.isdecimal():
        return ".BO"
    return ".SZ" if suffix == ".SS" and symbol[0] in "0123" else suffix
