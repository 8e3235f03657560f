"""One request for the symbols that match a name."""

import yfinance as yf
from pydantic import BaseModel, ValidationError

from app.providers.interface import Match, Outage
from app.providers.yahoo.session import YahooSession
from tickcone.prices.symbols import symbol_or_none

_MOST_MATCHES = 10
_LONGEST_TEXT = 200


class _Quote(BaseModel):
    symbol: str = ""  # Private companies come without one.
    longname: str | None = None
    shortname: str | None = None
    exchDisp: str | None = None
    exchange: str | None = None
    typeDisp: str | None = None
    quoteType: str | None = None


class _Reply(BaseModel):
    quotes: list[_Quote]


def fetch_matches(session: YahooSession, text: str) -> list[Match]:
    only_quotes = {"news_count": 0, "lists_count": 0, "recommended": 0, "include_cb": False}
    # yfinance takes an error in JSON for no matches, so the reply is read here.
    _, reply = session.ask(lambda: yf.Search(text, _MOST_MATCHES, session=session, **only_quotes))
    try:
        quotes = _Reply.model_validate_json(reply.content).quotes
    except ValidationError:
        raise Outage(
            f"Yahoo's answer (HTTP {reply.status_code}) was not a list of matches. Try later."
        ) from None
    return [
        Match(
            symbol,
            _text(quote.longname or quote.shortname),
            _text(quote.exchDisp or quote.exchange),
            _text(quote.typeDisp or quote.quoteType),
        )
        for quote in quotes
        if (symbol := symbol_or_none(quote.symbol))
    ][:_MOST_MATCHES]


def _text(text: str | None) -> str | None:
    return text and text.strip()[:_LONGEST_TEXT]
