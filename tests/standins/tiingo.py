"""Tiingo on loopback, shaped by its documentation and recorded replies."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import prod
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

import orjson

from tickcone.prices.bars import Bars

TOKEN = "f00dfeed5ecret70ken"
OVER_QUOTA = b"You have run over your 500 symbol look up for this month. Please upgrade."
HANG = "hang"


@dataclass
class Share:
    """`bars` and `dividends` are adjusted for `splits`, and are served as they were on the day."""

    bars: Bars
    splits: dict = field(default_factory=dict)
    dividends: dict = field(default_factory=dict)
    name: str = "A company, Inc."

    def rows(self):
        days = self.bars.date.astype(str).tolist()
        for day, (*prices, volume) in zip(days, self.bars.values().T.tolist(), strict=True):
            later = prod(ratio for on, ratio in self.splits.items() if on > day)
            row = {"date": f"{day}T00:00:00.000Z", "volume": round(volume / later)}
            for name, price in zip(("open", "high", "low", "close"), prices, strict=True):
                row |= {name: price * later, f"adj{name.title()}": price * 0.9}
            dividend = self.dividends.get(day, 0.0) * later
            yield row | {"divCash": dividend, "splitFactor": self.splits.get(day, 1.0)}


@dataclass
class Tiingo:
    """`shares` and `coins` are by Tiingo's spelling. Every request gets `fault`, if it is set."""

    url: str = ""
    shares: dict = field(default_factory=dict)
    coins: dict = field(default_factory=dict)
    fault: object = None
    quota: int = 10_000
    requests: list = field(default_factory=list)

    def reply(self, address, authorization):
        self.requests.append(address)
        if self.fault:
            return self.fault
        if authorization != f"Token {TOKEN}":
            return 403, b'{"detail":"Invalid token."}'
        if len(self.requests) > self.quota:
            return 200, OVER_QUOTA
        url = urlsplit(address)
        query = {name: value for name, (value,) in parse_qs(url.query).items()}
        if url.path == "/tiingo/crypto/prices":
            return 200, orjson.dumps(self._pairs(query))
        ticker, *prices = url.path.removeprefix("/tiingo/daily/").split("/")
        if not (share := self.shares.get(ticker)):
            return 404, orjson.dumps({"detail": f"Error: Ticker '{ticker}' not found"})
        if not prices:
            return 200, orjson.dumps({"ticker": ticker, "name": share.name})
        return 200, orjson.dumps([row for row in share.rows() if row["date"] >= query["startDate"]])

    def _pairs(self, query):
        assert query["resampleFreq"] == "1day"
        if (bars := self.coins.get(ticker := query["tickers"])) is None:
            return []
        rows = [
            {name: row[name] for name in ("open", "high", "low", "close")}
            | {
                "date": row["date"].replace(".000Z", "+00:00"),
                "volumeNotional": row["volume"] + 0.3,
            }
            | {"volume": row["volume"] / row["close"]}
            for row in Share(bars).rows()
            if row["date"] >= query["startDate"]
        ]
        names = {"ticker": ticker, "baseCurrency": ticker[:-3], "quoteCurrency": ticker[-3:]}
        return [names | {"priceData": rows}]


@contextmanager
def tiingo_server():
    stand_in, closing = Tiingo(), Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (reply := stand_in.reply(self.path, self.headers["Authorization"])) == HANG:
                closing.wait()
                return
            status, body = reply
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield stand_in
        finally:
            closing.set()
            server.shutdown()
