"""Yahoo Finance on loopback, for the real yfinance."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import orjson
import pandas as pd

from tests.standins.yahoo_search import Search
from tickcone.prices.bars import Bars

NOT_FOUND = orjson.dumps(
    {"chart": {"result": None, "error": {"code": "Not Found", "description": "No data found"}}}
)
NO_CALENDAR = orjson.dumps({"quoteSummary": {"result": None, "error": {"code": "Not Found"}}})


@dataclass
class Earnings:
    """Moments with their offsets. `unreported` ones are on the page without a result."""

    past: list = field(default_factory=list)
    unreported: list = field(default_factory=list)
    coming: list = field(default_factory=list)  # one, or the ends of a range
    estimate: bool = False

    def page(self):
        results = dict.fromkeys(self.coming[:1] + self.unreported, "-")
        results |= dict.fromkeys(reversed(self.past), "1.25")
        rows = []
        for moment, result in results.items():
            at = pd.Timestamp(moment).tz_convert("America/New_York")
            shown = f"{at:%B} {at.day}, {at.year} at {at.hour % 12 or 12} {at:%p %Z}"
            rows.append(["X", "A company", shown, "1.2", result, "-"])
        columns = ["Symbol", "Company", "Earnings Date", "EPS Estimate", "Reported EPS"]
        table = pd.DataFrame(rows, columns=[*columns, "Surprise (%)"]).to_html(index=False)
        return f"<html><body>{table if rows else 'No results'}</body></html>".encode()

    def calendar(self):
        stamps = [int(pd.Timestamp(moment).timestamp()) for moment in self.coming]
        events = {"earnings": {"earningsDate": stamps, "isEarningsDateEstimate": self.estimate}}
        return orjson.dumps(
            {"quoteSummary": {"result": [{"calendarEvents": events}], "error": None}}
        )


@dataclass
class Listing:
    bars: Bars
    currency: str = "USD"
    zone: str = "America/New_York"
    opens_at: str = "09:30:00"
    instrument: str = "EQUITY"
    name: str = "A company"
    splits: dict = field(default_factory=dict)
    dividends: dict = field(default_factory=dict)
    capital_gains: dict = field(default_factory=dict, kw_only=True)
    dividend_currency: str | None = field(default=None, kw_only=True)
    # Unix times of the current session's start and end, and of the latest quote. By default
    # the last bar's session, ended.
    session: tuple | None = None

    def stamps(self, days):
        local = pd.DatetimeIndex(np.asarray(days, "datetime64[D]")) + pd.Timedelta(self.opens_at)
        return local.tz_localize(self.zone).as_unit("s").asi8

    def chart(self, symbol, since):
        stamps = self.stamps(self.bars.date)
        rows = stamps >= since if since is not None else slice(-1, None)
        start, end, quoted = self.session or [int(stamps[-1]) + s for s in (0, 23400, 23401)]
        period = {"start": start, "end": end, "timezone": "X", "gmtoffset": 0}
        meta = {
            "symbol": symbol,
            "longName": self.name,
            "currency": self.currency,
            "instrumentType": self.instrument,
            "exchangeTimezoneName": self.zone,
            "regularMarketTime": quoted,
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), period),
            "dataGranularity": "1d",
            "validRanges": ["1d", "max"],
            "priceHint": 2,
        }
        names = ("open", "high", "low", "close", "volume")
        quote = dict(zip(names, self.bars.values()[:, rows].tolist(), strict=True))
        result = {"meta": meta, "indicators": {"quote": [{}]}}
        if quote["close"]:
            result["timestamp"] = stamps[rows].tolist()
            result["indicators"] = {"quote": [quote], "adjclose": [{"adjclose": quote["close"]}]}
            paid_in = {"currency": self.dividend_currency} if self.dividend_currency else {}
            result["events"] = {
                "splits": self._events(self.splits, "numerator", since, denominator=1),
                "dividends": self._events(self.dividends, "amount", since, **paid_in),
                "capitalGains": self._events(self.capital_gains, "amount", since),
            }
        return orjson.dumps({"chart": {"result": [result], "error": None}})

    def _events(self, values, name, since, **more):
        stamps = self.stamps(list(values)).tolist()
        return {
            str(stamp): {"date": stamp, name: value, **more}
            for stamp, value in zip(stamps, values.values(), strict=True)
            if stamp >= (since or 0)
        }


def crypto(bars):
    return Listing(bars, zone="UTC", opens_at="00:00:00", instrument="CRYPTOCURRENCY")


class YahooStandIn:
    """`listings` holds a Listing or a recorded reply; `faults` replies to give first.

    `earnings` holds a symbol's Earnings. `date_faults` maps "page" or "calendar" to the reply that
    every such request gets, and `date_requests` lists those with their symbols.
    """

    def __init__(self):
        self.listings = {}
        self.search = Search(self.listings)
        self.faults = defaultdict(list)
        self.downloads = []
        self.delay = 0
        self.earnings, self.date_faults, self.date_requests = {}, {}, []
        self.dates_flow = Event()  # Requests for dates hang while it is cleared.
        self.dates_flow.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.handle_error = lambda *_: None  # Clients hang up on purpose.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.dates_flow.set()
        self._server.shutdown()
        self._server.server_close()

    def reply(self, path, query):
        if path == "/v1/test/getcrumb":
            return 200, b"crumb"
        if path == "/v7/finance/quote":
            return 200, b'{"quoteResponse": {"result": [], "error": null}}'
        if path == "/v1/finance/search":
            return self.search.reply(query.get("q", [""])[0])
        if path == "/calendar/earnings":
            return self._dates("page", query["symbol"][0])
        if path.startswith("/v10/finance/quoteSummary/"):
            return self._dates("calendar", unquote(path.rpartition("/")[2]))
        if not path.startswith("/v8/finance/chart/"):
            return 404, b""
        symbol = unquote(path.rpartition("/")[2])
        since = int(query["period1"][0]) if "period1" in query else None
        if since is not None:
            self.downloads.append((symbol, np.datetime64(since, "s").astype("datetime64[D]")))
            time.sleep(self.delay)
        if self.faults[symbol]:
            return self.faults[symbol].pop(0)
        if (listing := self.listings.get(symbol)) is None:
            return 404, NOT_FOUND
        return 200, listing if isinstance(listing, bytes) else listing.chart(symbol, since)

    def _dates(self, kind, symbol):
        self.date_requests.append((kind, symbol))
        self.dates_flow.wait()
        if kind in self.date_faults:
            return self.date_faults[kind]
        if kind == "page":
            return 200, self.earnings.get(symbol, Earnings()).page()
        return (
            (200, self.earnings[symbol].calendar())
            if symbol in self.earnings
            else (404, NO_CALENDAR)
        )

    def _handler(stand_in):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                status, body = stand_in.reply(url.path, parse_qs(url.query))
                self.send_response(status)
                if url.path == "/":
                    self.send_header("Set-Cookie", "A3=x; Domain=.yahoo.com; Path=/; Max-Age=99999")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler
