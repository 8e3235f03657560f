"""One request for a company's past report dates, or for its next one."""

from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import orjson
import yfinance as yf
from curl_cffi.requests import Response

from app.providers.interface import Outage
from app.providers.report_times import Exchange, report_at
from app.providers.yahoo.session import YahooSession
from tickcone.errors import ProviderError
from tickcone.prices.calendars import calendar_named
from tickcone.prices.reports import Report

_SOURCE = "yahoo"
_REST_OF_THE_HOUR = timedelta(minutes=59)  # The page gives no minutes.
_UNREADABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, OSError)


def fetch_past(session: YahooSession, symbol: str, exchange: Exchange) -> list[Report]:
    # yfinance puts the symbol into the query as it is, where & would cut M&M.NS down to M.
    escaped = symbol.replace("&", "%26")
    table, reply = session.ask(
        lambda: yf.Ticker(escaped, session=session).get_earnings_dates(limit=100)
    )
    if reply.status_code != 200:  # yfinance takes an error page for a company with no dates.
        raise _unusable(reply)
    if table is None:
        return []
    try:
        # The page keeps estimates that never came true. Those that did have a result.
        moments = table.index[table["Reported EPS"].notna()]
        return [
            report_at(moment.to_pydatetime(), exchange, _SOURCE, or_later_by=_REST_OF_THE_HOUR)
            for moment in moments
        ]
    except _UNREADABLE as error:
        raise _unusable(reply) from error


def fetch_coming(session: YahooSession, symbol: str, exchange: Exchange) -> list[Report] | None:
    # yfinance's own reading keeps only the UTC day, so the reply is read here.
    _, reply = session.ask(lambda: yf.Ticker(symbol, session=session).get_calendar())
    try:
        summary = orjson.loads(reply.content)["quoteSummary"]
        if (summary.get("error") or {}).get("code") == "Not Found":
            return None
        return _coming(summary["result"][0]["calendarEvents"].get("earnings") or {}, exchange)
    except _UNREADABLE as error:
        raise _unusable(reply) from error


def _coming(earnings: dict[str, Any], exchange: Exchange) -> list[Report]:
    stamps = [
        one["raw"] if isinstance(one, dict) else one for one in earnings.get("earningsDate", [])
    ]
    if not stamps:
        return []
    first, last = (
        report_at(datetime.fromtimestamp(stamp, UTC), exchange, _SOURCE)
        for stamp in (min(stamps), max(stamps))
    )
    if first.date == last.date:
        return [first._replace(confirmed=not earnings.get("isEarningsDateEstimate"))]
    # A range is an estimate, whatever the flag says, and its times are placeholders.
    calendar = calendar_named(exchange.calendar)
    days = calendar.days_between(np.datetime64(first.date), np.datetime64(last.date))
    middle = days[(len(days) - 1) // 2].item() if len(days) else first.date
    return [Report(middle, None, False, _SOURCE)]


def _unusable(reply: Response) -> ProviderError:
    return Outage(f"Yahoo's answer (HTTP {reply.status_code}) was not report dates. Try later.")
