"""SEC and the economy's agencies on loopback, with generated or recorded figures."""

import json
from contextlib import contextmanager
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import numpy as np

from tests.standins.economy import Economy, agency_at
from tests.vendor_data import DATA

CONTACT = "tickcone tests tests@example.com"
LISTINGS = "/files/company_tickers.json"


def facts_path(number):
    return f"/api/xbrl/companyfacts/CIK{number:010}.json"


def submissions_path(number):
    return f"/submissions/CIK{number:010}.json"


def filing_columns(filings):
    """Each filing is (form, filed, the day that it is about, items, the stamp less its Z)."""
    names = ("form", "filingDate", "reportDate", "items", "acceptanceDateTime")
    rows = [(*filing[:4], f"{filing[4]}:00.000Z") for filing in reversed(filings)]
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def quarterly_filings(years):
    """Each quarter: sales figures, then the results after the close, then the accounts. In UTC."""
    filings = []
    for year in years:
        for month, day in ((1, 24), (4, 23), (7, 23), (10, 23)):
            period_end = str(date(year, month, 1) - timedelta(1))
            sales, results, accounts = (
                str(np.busday_offset(date(year, month, one), 0, "forward")) for one in (2, day, 27)
            )
            filings += [
                ("8-K", sales, sales, "2.02,7.01,9.01", f"{sales}T13:05"),
                ("8-K", results, results, "2.02,9.01", f"{results}T21:10"),
                ("10-K" if month == 1 else "10-Q", accounts, period_end, "", f"{accounts}T11:10"),
            ]
    return filings


def company_facts(taxonomy="us-gaap", currency="USD", **facts_by_tag):
    """Each fact is (start, end, filed, value)."""
    concepts = {
        tag: {
            "units": {
                f"{currency}/shares" if "PerShare" in tag else currency: [
                    dict(zip(("start", "end", "filed", "val"), fact, strict=True)) for fact in facts
                ]
            }
        }
        for tag, facts in facts_by_tag.items()
    }
    return json.dumps({"facts": {taxonomy: concepts}}, default=str).encode()


def _filed_quarterly(rng):
    """Year-to-date figures from 2010 on, each filed 40 days after its quarter."""
    for year in range(2010, 2030):
        for quarter, total in enumerate(rng.uniform(1, 2, 4).cumsum(), start=1):
            end = date(year + quarter // 4, 3 * quarter % 12 + 1, 1) - timedelta(1)
            yield date(year, 1, 1), end, end + timedelta(40), total


class Macro(BaseHTTPRequestHandler):
    def do_GET(self, query=None):
        agent, server = self.headers["User-Agent"], self.server
        server.requests.append((self.path, agent))
        server.flow.wait()
        answer = server.answers.get(self.path)
        if agency := agency_at(self.path):
            answer = server.economy.reply(agency, self.path, query)
        elif "@" not in agent:
            answer = 403
        elif answer is None:
            answer = 404
        status, body = (answer, b"") if isinstance(answer, int) else (200, answer)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def log_message(self, *_):
        pass


class MacroServer(ThreadingHTTPServer):
    """`answers` maps SEC's paths to a body or a status; `requests` holds paths and user agents."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Macro)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests, self.economy = {}, [], Economy()
        self.flow = Event()  # Requests hang while it is cleared.
        self.flow.set()

    def handle_error(self, *_):
        pass  # Clients hang up on purpose.

    def serve_generated(self, *symbols):
        rng = np.random.default_rng(0)
        self.economy.generate(rng)
        listings = {n: {"cik_str": n, "ticker": symbol} for n, symbol in enumerate(symbols, 1)}
        self.answers[LISTINGS] = json.dumps(listings).encode()
        for number in listings:
            self.serve_filings(number, [])
            self.answers[facts_path(number)] = company_facts(
                EarningsPerShareDiluted=_filed_quarterly(rng), Revenues=_filed_quarterly(rng)
            )

    def serve_filings(self, number, recent, older=()):
        files = [{"name": f"CIK{number:010}-submissions-001.json"}] if older else []
        lists = {"recent": filing_columns(recent), "files": files}
        self.answers[submissions_path(number)] = json.dumps({"filings": lists}).encode()
        for file in files:
            self.answers[f"/submissions/{file['name']}"] = json.dumps(
                filing_columns(older)
            ).encode()

    def serve_recorded(self):
        folder = DATA / "macro"
        self.economy.read_recorded(folder)
        self.answers[LISTINGS] = (folder / "company_tickers.json").read_bytes()
        for file in folder.glob("companyfacts_*.json"):
            self.answers[facts_path(int(file.name.split("_")[1][3:]))] = file.read_bytes()


@contextmanager
def macro_server():
    with MacroServer() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.flow.set()
            server.shutdown()
