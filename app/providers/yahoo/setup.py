"""Readies yfinance for a request."""

import logging
from functools import cache
from tempfile import TemporaryDirectory
from threading import Lock

import yfinance as yf
from yfinance.data import YfData

from app.providers.yahoo.session import YahooSession

_preparing = Lock()
_session_for = cache(YahooSession)


@cache
def _configure_yfinance() -> TemporaryDirectory[str]:
    # A corrupt disk cache makes yfinance raise, so each process starts with an empty one.
    folder = TemporaryDirectory(prefix="tickcone-", ignore_cleanup_errors=True)
    yf.set_tz_cache_location(folder.name)
    yf.config.debug.hide_exceptions = False
    # It logs failures that also reach us as exceptions, which we report in better words.
    logging.getLogger("yfinance").setLevel(logging.CRITICAL)
    return folder


def prepared_session(mirror: str | None, timeout: float) -> YahooSession:
    """yfinance keeps one session, cookie and crumb for the whole process."""
    with _preparing:
        _configure_yfinance()
        YfData.cache_get.cache_clear()  # It never expires, and it holds failures too.
        session = _session_for(mirror, timeout)
        session.forget_reply()
        return session
