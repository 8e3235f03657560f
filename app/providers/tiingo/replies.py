"""Tiingo's replies, read into bars. No message quotes one, since it might echo the token."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import orjson

from app.providers.interface import Download, Outage, Refused
from app.providers.tiingo.symbols import Listing
from tickcone.arrays import Vector
from tickcone.errors import ProviderError
from tickcone.prices.bars import MAX_VOLUME, Action, Bars
from tickcone.prices.calendars import as_moment, calendar_named
from tickcone.prices.scaling import products_after, rescaled
from tickcone.prices.symbols import unknown_to

_UNREADABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def content_of(symbol: str, status: int, body: bytes) -> Any:
    """A refusal can come with status 200, as text or as JSON."""
    opening = body[:300].lower()
    if status == 429 or b"run over your" in opening:
        raise Refused("Your Tiingo plan's quota is used up. Try later, or choose a larger plan.")
    if status in (401, 403) or b"invalid token" in opening:
        raise Refused("Tiingo refused the token. Check TICKCONE_TIINGO_TOKEN, and your plan.")
    if 300 <= status < 400:
        raise Refused(
            "Tiingo answered with a redirect, which is not followed, as the token would go along. "
            "Check TICKCONE_TIINGO_URL."
        )
    if status in (200, 400, 404) and b"ticker" in opening and b"not found" in opening:
        raise ProviderError(unknown_to("Tiingo", symbol))
    if status != 200:
        raise _nonsense(symbol, status)
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        raise _nonsense(symbol) from None


def download_of(symbol: str, listing: Listing, content: Any, now: datetime) -> Download:
    if content == []:
        raise ProviderError(
            f"Tiingo has no prices for {symbol}. Is it mistyped, or has it stopped?"
        )
    try:
        with np.errstate(all="raise"):
            bars, actions = _coin(content, listing) if listing.is_coin else _share(content)
    except _UNREADABLE:
        raise _nonsense(symbol) from None
    has_closed = calendar_named(listing.calendar).closing_moments(bars.date) <= as_moment(now)
    volume = bars.volume.round()
    volume[(volume < 0) | (volume > MAX_VOLUME)] = np.nan
    return Download(
        bars=replace(bars, volume=volume)[has_closed & ~np.isnan(bars.close)],
        actions=actions,
        name=None,
        currency=listing.currency,
        calendar=listing.calendar,
        notes=[],
        is_company=listing.is_company,
        zone=listing.zone,
    )


def _share(rows: Any) -> tuple[Bars, list[Action]]:
    """The `adj` columns hold dividends too, so the raw ones are adjusted for splits here."""
    rows = _in_order(rows)
    bars, splits = _bars(rows, "volume"), _column(rows, "splitFactor")
    if not (splits > 0).all():
        raise ValueError("A day's split is not known.")
    later_splits = products_after(splits)[1:]
    dividends = _column(rows, "divCash") / later_splits
    actions = [
        Action(bars.date[row].item(), "split", splits[row].item())
        for row in np.flatnonzero(splits != 1)
    ] + [
        Action(bars.date[row].item(), "dividend", dividends[row].item())
        for row in np.flatnonzero(dividends != 0)
    ]
    if any(action.value < 0 for action in actions):
        raise ValueError("A dividend is negative.")
    return rescaled(bars, divisor=later_splits, volume_too=True), actions


def _coin(pairs: Any, listing: Listing) -> tuple[Bars, list[Action]]:
    wanted = listing.spelling, listing.currency
    (pair,) = (one for one in pairs if (one["ticker"], one["quoteCurrency"].upper()) == wanted)
    # Coins' volume is kept in money, as other sources give it.
    return _bars(_in_order(pair["priceData"]), "volumeNotional"), []


def _in_order(rows: Any) -> list[Any]:
    if not isinstance(rows, list):
        raise TypeError("These are no rows.")
    return sorted(rows, key=lambda row: row["date"])


def _bars(rows: list[Any], volume: str) -> Bars:
    days = np.array([datetime.fromisoformat(row["date"]).date() for row in rows], "datetime64[D]")
    if (days[1:] == days[:-1]).any():
        raise ValueError("These are not daily bars.")
    return Bars(days, *(_column(rows, name) for name in ("open", "high", "low", "close", volume)))


def _column(rows: list[Any], name: str) -> Vector:
    cells = [row[name] for row in rows]
    if not {type(cell) for cell in cells} <= {int, float, type(None)}:
        raise TypeError("These are not numbers.")
    return np.array(cells, np.float64)


def _nonsense(symbol: str, status: int = 200) -> Outage:
    return Outage(f"Tiingo's answer for {symbol} (HTTP {status}) was not price data. Try later.")
