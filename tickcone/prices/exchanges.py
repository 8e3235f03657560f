"""Works out a ticker's calendar and quoted unit."""

import re

import numpy as np

from tickcone.arrays import Days
from tickcone.prices.calendars import EVERY_DAY, SUNDAY_TO_THURSDAY, WEEKDAYS, calendar_named

NEW_YORK = "XNYS"

# Calendar, quoted unit, time zone, and the suffixes of its symbols.
_EXCHANGES = [
    line.split()
    for line in """
    XNYS USD America/New_York
    XLON GBp Europe/London L
    XETR EUR Europe/Berlin DE
    XPAR EUR Europe/Paris PA
    XTKS JPY Asia/Tokyo T
    XTSE CAD America/Toronto TO V CN NE
    XSWX CHF Europe/Zurich SW
    XBOM INR Asia/Kolkata BO NS
    XHKG HKD Asia/Hong_Kong HK
    XASX AUD Australia/Sydney AX
    XMAD EUR Europe/Madrid MC
    XWAR PLN Europe/Warsaw WA
    XMIL EUR Europe/Rome MI
    XSHG CNY Asia/Shanghai SS SZ
    BVMF BRL America/Sao_Paulo SA
    XSTO SEK Europe/Stockholm ST
    XFRA EUR Europe/Berlin F BE DU HA HM MU SG
    XAMS EUR Europe/Amsterdam AS
    XBRU EUR Europe/Brussels BR
    XLIS EUR Europe/Lisbon LS
    XDUB EUR Europe/Dublin IR
    XWBO EUR Europe/Vienna VI
    XHEL EUR Europe/Helsinki HE
    ASEX EUR Europe/Athens AT
    XTAL EUR Europe/Tallinn TL
    XRIS EUR Europe/Riga RG
    XLIT EUR Europe/Vilnius VS
    XOSL NOK Europe/Oslo OL
    XCSE DKK Europe/Copenhagen CO
    XICE ISK Atlantic/Reykjavik IC
    XPRA CZK Europe/Prague PR
    XBUD HUF Europe/Budapest BD
    XBSE RON Europe/Bucharest RO
    XIST TRY Europe/Istanbul IS
    XTAE ILA Asia/Jerusalem TA
    XSAU SAR Asia/Riyadh SR
    XJSE ZAc Africa/Johannesburg JO
    XKRX KRW Asia/Seoul KS KQ
    XTAI TWD Asia/Taipei TW TWO
    XSES SGD Asia/Singapore SI
    XKLS MYR Asia/Kuala_Lumpur KL
    XBKK THB Asia/Bangkok BK
    XIDX IDR Asia/Jakarta JK
    XPHS PHP Asia/Manila PS
    XNZE NZD Pacific/Auckland NZ
    XMEX MXN America/Mexico_City MX
    XBUE ARS America/Argentina/Buenos_Aires BA
    XSGO CLP America/Santiago SN
    XBOG COP America/Bogota CL
    SUN-THU KWF Asia/Kuwait KW
    SUN-THU QAR Asia/Qatar QA
    SUN-THU EGP Africa/Cairo CA
    """.strip().splitlines()
]
_UNITS = {suffix: row[1] for row in _EXCHANGES for suffix in row[3:]}
_BY_SUFFIX = {suffix: row[0] for row in _EXCHANGES for suffix in row[3:]}
_BY_ZONE = {"America/Chicago": NEW_YORK} | {row[2]: row[0] for row in reversed(_EXCHANGES)}
_LARGEST = [row[0] for row in _EXCHANGES[:16]]

_COIN = re.compile(r".+-(USD|USDT|USDC|EUR|GBP|JPY|CAD|AUD|INR|BTC|ETH)")
_CURRENCY_PAIR = re.compile(r"(?:[A-Z]{3})?([A-Z]{3})=X")


def calendar_from_zone(symbol: str, zone: str) -> str:
    """By the symbol's suffix where it has one, and otherwise by its exchange's time zone."""
    return _by_suffix(symbol) or _BY_ZONE.get(zone, WEEKDAYS)


def calendar_of_week(calendar: str, dates: Days) -> str:
    """Where a provider doesn't know the market, its bars still show the week."""
    return SUNDAY_TO_THURSDAY if calendar == WEEKDAYS and _rests_on_fridays(dates) else calendar


def calendar_from_dates(symbol: str, dates: Days) -> str:
    """By the symbol where it tells, and otherwise by the days on which the last bars fall."""
    recent = dates[-750:]
    if min(_share_on("Sat", recent), _share_on("Sun", recent)) > 0.08 or _COIN.fullmatch(symbol):
        return EVERY_DAY
    if _CURRENCY_PAIR.fullmatch(symbol):
        return WEEKDAYS
    is_canadian = symbol.endswith(".CA") and _share_on("Fri", recent) > 0.08  # as brokers write it
    if (by_suffix := _by_suffix(symbol)) and not is_canadian:
        return by_suffix
    if _rests_on_fridays(recent):
        return SUNDAY_TO_THURSDAY
    if _misfit(NEW_YORK, recent) <= 0.005:
        return NEW_YORK
    if _misfit(WEEKDAYS, recent) <= 0.005:
        return WEEKDAYS
    return min([*_LARGEST, WEEKDAYS], key=lambda name: _misfit(name, recent))


def unit_from_symbol(symbol: str, calendar: str) -> str | None:
    if pair := _COIN.fullmatch(symbol) or _CURRENCY_PAIR.fullmatch(symbol):
        return pair[1]
    if symbol.startswith("^"):  # an index or a yield
        return None
    # Dates can suggest a foreign exchange, but are too weak a ground for naming its currency.
    if calendar == _by_suffix(symbol):
        return _UNITS[symbol.rpartition(".")[2]]
    return "USD" if calendar == NEW_YORK else None


def pays_nothing(symbol: str) -> bool:
    """A coin, a currency or a future."""
    return bool(_COIN.fullmatch(symbol)) or symbol.endswith(("=X", "=F"))


def is_currency_pair(symbol: str) -> bool:
    return bool(_CURRENCY_PAIR.fullmatch(symbol))


def _by_suffix(symbol: str) -> str | None:
    return _BY_SUFFIX.get(symbol.rpartition(".")[2]) if "." in symbol else None


def _share_on(weekdays: str, dates: Days) -> float:
    return float(np.is_busday(dates, weekmask=weekdays).mean())


def _rests_on_fridays(dates: Days) -> bool:
    recent = dates[-60:]
    return len(recent) >= 5 and _share_on("Sun", recent) > 0.1 and not _share_on("Fri Sat", recent)


def _misfit(name: str, dates: Days) -> float:
    """Bars on closed days, and short gaps on open ones. A long gap is a hole in the data."""
    calendar = calendar_named(name)
    sessions = calendar.days_between(dates[0], dates[-1])
    following = np.searchsorted(dates, sessions)
    missing = following[dates[following] != sessions]
    short = dates[missing] - dates[missing - 1] <= np.timedelta64(10, "D")
    return float((~calendar.trades_on(dates)).sum() + short.sum() / 2) / len(dates)
