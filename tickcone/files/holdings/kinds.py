"""What a row is: a total, cash, something without prices, or a listed holding."""

import re
from typing import NamedTuple

from tickcone.files.holdings.accounts import names_account
from tickcone.files.words import fold
from tickcone.prices.currencies import CODES

_TOTAL = re.compile(
    r"(.* )?(sub-?)?totals?( \(.*\))?|(sub-?)?totale?( (in|of|for|du|general|all|accounts?|market"
    r"|value|portfolio|portefeuille|holdings|positions|assets|investments|securities|stocks?"
    rf"|equit(y|ies)|etfs|funds|bonds|options|cash|{'|'.join(CODES).lower()}))*"
    r"|totaal|totalt|(gesamt|zwischen)?summe|gesamt(wert)?|depot-?(gesamt)?wert|合计|合計"
    r"|(stock|portfolio|market|net liquidation) value|(buying|purchasing) power"
)
_REMARK = re.compile(r"(generated|exported|downloaded|created|printed|as of|date):? .*|page \d.*")
_DATE = re.compile(r"\d{1,4}[/.-]\w{1,3}[/.-]\d{2,4}")
_CASH = re.compile(
    r"^\W*cash\b(?!\.[a-z])|\bcash( balance)?\W*$|money (market|mkt)|\bsweep\b|\bfdic\b"
    r"|bank deposit|^pending activity|settlement fund|^margin (balance|loan|debit)|^liquidit"
    r"|^especes|^bar(geld|bestand)|verrechnungskonto|guthaben|^efectivo|^contanten|^\$\$cash"
)
_STATED_CASH = re.compile(r"(total )?cash( balance)?|solde especes|liquidites")
# US money-market funds, and only they, end in XX. Stars mark the one that cash is swept into.
_SWEEP = re.compile(r"[A-Z]{3}XX\.?|\w+\*\*", re.IGNORECASE)
COINS = ("BTC", "ETH")
_TICKER = re.compile(r"[A-Za-z&]{1,10}([-./ ][A-Za-z]{1,3}){0,2}\.?|\w+\.[A-Z]{1,2}")

_TYPES = {
    "option": r"\b(options?|optionen|opt|fop|call|put)\b",
    "future": r"\b(futures?|fut)\b",
    "warrant": r"\b(warrants?|war|optionsscheine?|zertifikate?)\b",
    "cfd": r"\bcfds?\b",
}
_FUND = re.compile(r"\b(etfs?|etn|funds?|fonds|ucits)\b")
_OPTION_SYMBOL = re.compile(
    r"[-+.]?[A-Z.]{1,6}\d? *\d{6}[CP][\d.]+|[A-Z]+#[A-X]\d{4}\w+|[A-Z.]+ .*\d.* [CP]"
    r"|[A-Z.]+\d{1,2}[A-Z][a-z]{2}\d\d[CP][\d.]+|[A-Z&]+\d\d\w{3}[\d.]+[CP]E"
)
_OPTION_NAME = re.compile(r"(call|put)\b.*\d.*|.*\d.* (call|put)( .*)?")
_FUTURE_SYMBOL = re.compile(r"/[A-Z0-9]+|[A-Z&]+\d\d[A-Z]{3}FUT")
_DEPOSIT = re.compile(r"\b(cds?|gics?|certificates? of deposit|ctf dep|term deposit|festgeld)\b")
_BOND = re.compile(
    r"\b(bonds?|bills?|notes?|treasury|gilts?|fixed.income|anleihen?|obligations?)\b"
)
_COUPON = re.compile(r"\d ?% .*\d\d")


class Labels(NamedTuple):
    symbol: str
    name: str
    type: str
    has_strike: bool = False

    @property
    def first(self) -> str:
        return self.symbol or self.name


def is_summary(labels: Labels) -> bool:
    """A total, a remark, or a lot beneath its holding, which has its date for a name."""
    text = fold(labels.first).strip(" :*")
    is_title = labels.first.endswith(":") or _REMARK.fullmatch(text) or names_account(text)
    return bool(
        _TOTAL.fullmatch(text) or (is_title and not _CASH.search(text)) or _DATE.fullmatch(text)
    )


def states_cash(label: str) -> bool:
    """As a summary above or below the table does."""
    return bool(_STATED_CASH.fullmatch(fold(label).strip(" :")))


def is_cash(labels: Labels, price: float | None) -> bool:
    """The price tells cash from the share CASH, and from funds with the word in their names."""
    if price and abs(price - 1) > 0.01:
        return False
    if labels.first in CODES or _SWEEP.fullmatch(labels.symbol) or _CASH.search(fold(labels.first)):
        return True
    # A type of Cash beside a share means only that it wasn't bought on margin.
    described = _CASH.search(fold(labels.name)) or _CASH.search(fold(labels.type))
    return bool(described) and (bool(price) or not _TICKER.fullmatch(labels.symbol))


def is_coin(labels: Labels, price: float | None) -> bool:
    """BTC and ETH are also the symbols of funds, whose shares cost far less."""
    return "crypto" in labels.type.lower() or (labels.symbol in COINS and (price or 0) > 1000)


def unpriced_kind(labels: Labels) -> str | None:
    """The kind of a holding that has no daily prices, whatever its symbol."""
    name, type_ = fold(labels.name), fold(labels.type)
    if _OPTION_SYMBOL.fullmatch(labels.symbol) or _OPTION_NAME.fullmatch(fold(labels.symbol)):
        return "option"
    if labels.has_strike:  # The symbol is that of its share.
        return "option"
    if _FUTURE_SYMBOL.fullmatch(labels.symbol):
        return "future"
    if _FUND.search(f"{name} {type_}"):
        return None
    if kind := next((kind for kind, words in _TYPES.items() if re.search(words, type_)), None):
        return kind
    if _OPTION_NAME.fullmatch(name):
        return "option"
    # Funds of bonds are classed as fixed income too, but they have tickers.
    if _TICKER.fullmatch(labels.symbol):
        return None
    text = f"{fold(labels.symbol)} {name}"
    if _DEPOSIT.search(f"{text} {type_}"):
        return "cd"
    is_dated = _COUPON.search(text) or (_BOND.search(text) and re.search(r"\d\d[/.-]\d\d", text))
    return "bond" if is_dated or _BOND.search(type_) else None
