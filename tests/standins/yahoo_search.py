"""Yahoo's search, shaped as its recorded replies are."""

from threading import Event
from unicodedata import normalize

import orjson


class Search:
    """Finds the stand-in's listings. `fault` is the reply that every request gets, if any."""

    def __init__(self, listings):
        self.listings, self.fault, self.asked = listings, None, []
        self.flow = Event()  # Requests hang while it is cleared.
        self.flow.set()

    def reply(self, text):
        self.asked.append(text)
        self.flow.wait(30)
        quotes = [
            {"exchange": "EBS", "shortname": listing.name.upper(), "quoteType": listing.instrument}
            | {"symbol": symbol, "index": "quotes", "typeDisp": listing.instrument.title()}
            | {"longname": listing.name, "exchDisp": "Swiss", "isYahooFinance": True}
            for symbol, listing in list(self.listings.items())
            if hasattr(listing, "name")
            and text in normalize("NFD", f"{symbol} {listing.name}").lower()
        ]
        private = {"index": "d8c1", "name": "A private company", "isYahooFinance": False}
        reply = {"explains": [], "count": len(quotes), "quotes": [*quotes, private], "news": []}
        return self.fault or (200, orjson.dumps(reply))
