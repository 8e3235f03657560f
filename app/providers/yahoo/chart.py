"""One request for a symbol's chart, read into bars."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import orjson
import pandas as pd
import yfinance as yf
from curl_cffi.requests import Response
from yfinance.exceptions import YFRateLimitError

from app.providers.interface import Download, Outage, RateLimited
from app.providers.yahoo.rows import bars_of, days_of
from app.providers.yahoo.session import YahooSession
from tickcone.advice import Advice
from tickcone.arrays import Days
from tickcone.errors import BadInput, ProviderError
from tickcone.prices.bars import Action
from tickcone.prices.calendars import EVERY_DAY, WEEKDAYS
from tickcone.prices.exchanges import NEW_YORK, calendar_from_zone
from tickcone.prices.symbols import look_up, unknown_to

# Many exchanges' quotes reach Yahoo 15 to 20 minutes late.
_QUOTE_DELAY = timedelta(minutes=30)
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}[0-9]")
_CALENDAR_BY_INSTRUMENT = {"CRYPTOCURRENCY": EVERY_DAY, "CURRENCY": WEEKDAYS, "FUTURE": NEW_YORK}


def fetch_chart(session: YahooSession, symbol: str, start: date, now: datetime) -> Download:
    if _ISIN.fullmatch(symbol):
        raise BadInput(Advice("not_a_symbol", f"{symbol} looks like an ISIN.", look_up(symbol)))
    try:
        ticker = yf.Ticker(symbol, session=session)
        frame = ticker.history(
            start=_askable(start).isoformat(), auto_adjust=False, actions=True, keepna=True
        )
        return _read(symbol, frame, ticker.get_history_metadata(), session.last_reply, now)
    except ProviderError:
        raise
    except Exception as error:  # yfinance lets KeyError and the like escape.
        raise _explain(symbol, start, error, session.last_reply) from error


def _askable(start: date) -> date:
    """Yahoo refuses over 100 years, by its own clock. yfinance takes Unix time 0 for no start."""
    start = max(start, datetime.now(UTC).date() - timedelta(days=365 * 99))
    return start - timedelta(days=1) if start == date(1970, 1, 1) else start


def _explain(symbol: str, start: date, error: Exception, reply: Response | None) -> ProviderError:
    status = reply.status_code if reply is not None else None
    if status == 429 or isinstance(error, YFRateLimitError):
        return RateLimited("Yahoo is limiting requests (429). Try later.")
    if reply is None:
        return Outage(f"Yahoo did not answer for {symbol} ({type(error).__name__}). Try later.")
    is_chart = reply.content.lstrip(b"{ \r\n").startswith(b'"chart"')
    if status == 404 and is_chart:
        return _unknown(symbol)
    if status in (200, 400) and is_chart and isinstance(error, yf.exceptions.YFPricesMissingError):
        return ProviderError(f"Yahoo has no prices for {symbol} since {start}. Has it stopped?")
    return Outage(f"Yahoo's answer for {symbol} (HTTP {status}) was not price data. Try later.")


def _unknown(symbol: str) -> ProviderError:
    return ProviderError(unknown_to("Yahoo", symbol))


def _read(
    symbol: str, frame: pd.DataFrame, meta: Mapping[str, Any], reply: Any, now: datetime
) -> Download:
    if not meta["currency"]:
        raise _unknown(symbol)
    if (spacing := meta.get("dataGranularity", "1d")) != "1d":
        raise ProviderError(f"Yahoo sent {spacing} bars for {symbol}, not daily ones. Try later.")
    chart = orjson.loads(reply.content)["chart"]["result"][0]
    bars = bars_of(frame, chart)
    bars = bars[bars.date < np.datetime64(_first_unfinished_day(meta, now))]

    actions, notes = _actions(frame, days_of(frame.index)), []
    if foreign := _dividend_currencies(chart) - {meta["currency"]}:
        actions = [one if one.kind == "split" else one._replace(value=np.nan) for one in actions]
        notes.append(f"Dividends were left out: Yahoo gives them in {', '.join(sorted(foreign))}.")
    name = meta.get("longName") or meta.get("shortName")
    return Download(
        bars=bars,
        actions=actions,
        name=name and str(name)[:200],
        currency=str(meta["currency"])[:8],
        calendar=_CALENDAR_BY_INSTRUMENT.get(meta["instrumentType"])
        or calendar_from_zone(symbol, meta["exchangeTimezoneName"]),
        notes=notes,
        is_company=meta["instrumentType"] == "EQUITY",
        zone=meta["exchangeTimezoneName"],
    )


def _first_unfinished_day(meta: Mapping[str, Any], now: datetime) -> date:
    """Today's bar arrives unflagged while it is still moving."""
    today: date = pd.Timestamp(now).tz_convert(meta["exchangeTimezoneName"]).date()
    if not (session := meta.get("currentTradingPeriod", {}).get("regular")):
        return today
    day: date = session["start"].date()
    quoted_at = meta.get("regularMarketTime") or session["start"]
    has_final_quote = now >= session["end"] and quoted_at >= session["end"]
    if has_final_quote or now >= session["end"] + _QUOTE_DELAY:
        return max(day + timedelta(days=1), today)
    return min(day, today + timedelta(days=1))


def _actions(frame: pd.DataFrame, dates: Days) -> list[Action]:
    kinds = {"Stock Splits": "split", "Dividends": "dividend", "Capital Gains": "capital_gain"}
    # Only funds have the last.
    columns = {kinds[name]: frame[name].to_numpy(np.float64) for name in kinds if name in frame}
    return [
        Action(dates[row].item(), kind, float(values[row]))  # type: ignore[arg-type]
        for kind, values in columns.items()
        for row in np.flatnonzero(np.isfinite(values) & (values > 0))
    ]


def _dividend_currencies(chart: Mapping[str, Any]) -> set[str]:
    """yfinance drops this field, and passes such amounts on as if they were in the quoted unit."""
    events = chart.get("events", {})
    return {
        paid["currency"] for paid in events.get("dividends", {}).values() if paid.get("currency")
    }
