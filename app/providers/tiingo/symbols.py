"""Which of our symbols Tiingo has, and how it spells them."""

import re
from typing import NamedTuple

from tickcone.errors import BadInput
from tickcone.prices.calendars import EVERY_DAY
from tickcone.prices.exchanges import NEW_YORK, pays_nothing

_AMERICAN = re.compile(r"[A-Z][A-Z0-9]*(-[A-Z]+)*")
# 000001.SS is an index, and Tiingo's 000001 is the share in Shenzhen.
_CHINESE = re.compile(r"6\d{5}\.SS|(00|30)\d{4}\.SZ")
_MUTUAL_FUND = re.compile(r"[A-Z]{4}X")


class Listing(NamedTuple):
    spelling: str
    currency: str
    calendar: str
    zone: str
    is_company: bool

    @property
    def is_coin(self) -> bool:
        return self.calendar == EVERY_DAY


def listing_of(symbol: str) -> Listing:
    """Any other symbol is refused, since without its suffix it would name another security."""
    if pays_nothing(symbol) and "=" not in symbol:
        base, _, quote = symbol.rpartition("-")
        if base.isalnum():
            return Listing(f"{base}{quote}".lower(), quote, EVERY_DAY, "UTC", False)
    elif _AMERICAN.fullmatch(symbol):
        spelling = re.sub(r"-P([A-Z])$", r"-P-\1", symbol)  # a series of preferred shares
        is_company = not _MUTUAL_FUND.fullmatch(symbol)
        return Listing(spelling, "USD", NEW_YORK, "America/New_York", is_company)
    elif _CHINESE.fullmatch(symbol):
        return Listing(symbol[:6], "CNY", "XSHG", "Asia/Shanghai", True)
    raise BadInput(
        f"Tiingo has US shares and funds, Chinese shares and coins, and {symbol} is none of those. "
        "Use another source."
    )
