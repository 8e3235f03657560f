import json
import socket
import subprocess
import sys

import pytest
from mcp import StdioServerParameters

from app.assistants import calls
from app.assistants.tools import tools_for
from app.services.monitoring import report_in
from tests.assistants.client import assistant
from tests.generated import random_walk
from tests.processes import BIN, environment
from tests.service import ok, problem, until
from tests.standins.yahoo import Listing

READING = {
    "watchlist": {},
    "search": {"q": "bolt"},
    "prices": {"ticker": "acme"},
    "trend": {"ticker": "ACME"},
    "forecast": {"ticker": "ACME", "days": 10},
    "watchlist_forecast": {},
    "odds": {"ticker": "ACME", "price": 100},
    "track_record": {},
    "briefing": {},
    "portfolios": {},
    "portfolio_risk": {"portfolio": "main", "trades": "sell 1 ACME"},
    "alerts": {},
}
WRITING = {
    "add_tickers": {"symbols": ["BOLT", "NOPE"]},
    "set_alert": {"ticker": "ACME", "below": 1, "note": "buy more"},
    "remove_alert": {"id": 1},
}


def stock(api, yahoo):
    yahoo.listings["BOLT"] = Listing(random_walk(200, 2), name="Bolt")
    api.upload("ACME", random_walk(200, 1))
    ok(api.put("/portfolios/main", json={"holdings": [{"ticker": "ACME", "quantity": 10}]}))
    ok(api.post("/alerts", json={"ticker": "ACME", "above": 1000}))


def call_every_tool(client):
    tools = client.tools()
    assert set(tools) == {*READING, *WRITING}
    assert {name for name in tools if tools[name].annotations.read_only_hint} == set(READING)
    answers = {name: client.call(name, **given) for name, given in (WRITING | READING).items()}
    added = answers["add_tickers"]["tickers"]
    assert [(one["ticker"], one["inserted"]) for one in added] == [("NOPE", 0), ("BOLT", 200)]
    assert [one["note"] for one in answers["alerts"]["alerts"]] == ["buy more"]
    assert answers["briefing"]["as_of"] == "2024-06-28"
    assert answers["search"]["matches"][0]["ticker"] == "BOLT"
    assert answers["watchlist"]["count"] == 2
    assert answers["portfolio_risk"]["var95"] < answers["portfolio_risk"]["before_trades"]["var95"]
    forecasts = [answers[name] for name in ("forecast", "odds", "portfolio_risk")]
    for forecast in forecasts + answers["watchlist_forecast"]["forecasts"]:
        assert forecast["evidence"]["summary"]
    return answers


def test_every_tool_over_http_under_a_sub_path_agrees_with_the_api(start, yahoo):
    api = start(api_key="full", root_path="/tc")
    api.headers["Authorization"] = "Bearer full"
    api.call(report_in)
    stock(api, yahoo)
    with assistant(f"{api.url}/tc/mcp", "full") as client:
        answers = call_every_tool(client)
        points = client.call("forecast", ticker="ACME", days=10, model="ewma")["points"]
        expected = api.read("/tickers/ACME/forecast", model="ewma")["points"]
        assert points == [pytest.approx(point) for point in expected]
        closes, prices = api.closes("ACME"), answers["prices"]
        assert [bar["close"] for bar in prices["prices"]] == pytest.approx(closes[-30:], rel=1e-6)
        assert prices["summary"]["highest"]["close"] == pytest.approx(max(closes), rel=1e-6)
        assert "newest 30 of 200" in prices["cut"][0]

        assert "`add_tickers` adds it" in client.error("forecast", ticker="ELSE")
        assert "`portfolios`" in client.error("portfolio_risk", portfolio="else")
        assert "Did you mean days?" in client.error("forecast", ticker="ACME", day=5)
        assert "365" in client.error("forecast", ticker="ACME", days=366)
        assert "ticker: Field required" in client.error("prices")
        assert "Did you mean forecast?" in client.error("forcast")
        assert "`alerts`" in client.error("remove_alert", id=1)
        assert "exactly one" in client.error("set_alert", ticker="ACME")
        assert "mistyped" in client.error("add_tickers", symbols=["NOPE"])
        api.ctx.settings.offline = True
        assert "Only the user can" in client.error("search", q="else")


def test_every_tool_over_stdio_with_no_server(start, yahoo, sqlite_url, tmp_path):
    api = start(worker=False)
    stock(api, yahoo)
    api.stop()

    def command(*options):
        env = environment(sqlite_url, yahoo)
        return StdioServerParameters(
            command=str(BIN / "tickcone"), args=["mcp", *options], env=env, cwd=tmp_path
        )

    with assistant(command()) as client:
        call_every_tool(client)
    with assistant(command("--read-only"), mode="legacy") as client:
        assert set(client.tools()) == set(READING)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_read_key_only_reads_and_starts_no_training(start, yahoo, mode):
    api = start(worker=False, api_key="full", read_key="read")
    problem(api.post("/mcp", json={}), 401)
    api.headers["Authorization"] = "Bearer full"
    stock(api, yahoo)
    jobs = api.read("/jobs")
    with assistant(f"{api.url}/mcp", "read", mode) as client:
        assert set(client.tools()) == set(READING)
        for name, given in WRITING.items():
            assert "full key" in client.error(name, **given)
        for name, given in READING.items():
            client.call(name, **given)
        assert "`tickcone train`" in client.error("forecast", ticker="ACME", model="garch")
        assert "tickcone add" in client.error("prices", ticker="ELSE")
    assert api.read("/jobs") == jobs
    with assistant(f"{api.url}/mcp", "full", mode) as client:
        assert "yet to start" in client.error("forecast", ticker="ACME", model="garch")


def test_the_guards_hold_without_a_key(start):
    api = start(worker=False)
    for header in ({"Origin": "http://else.invalid"}, {"Host": "else.invalid"}, {"Via": "1.1 a"}):
        problem(api.post("/mcp", json={}, headers=header), 403)
    problem(api.post("/mcp", content=b" " * (2**20 + 1)), 413)
    problem(api.get("/mcp"), 405)
    accepting = {"Accept": "application/json, text/event-stream"}
    assert api.post("/mcp", json=[], headers=accepting).status_code == 400


def test_a_call_stops_waiting_when_its_client_leaves(start, yahoo):
    api = start(worker=False)
    api.call(report_in)
    call = {"name": "add_tickers", "arguments": {"symbols": ["A"]}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += f"Accept: application/json, text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", api.base_url.port)) as connection:
        connection.sendall((head + body).encode())
        until(lambda: api.ctx.awaited_jobs)
    until(lambda: not api.ctx.awaited_jobs, calls.WAIT_SECONDS / 2)


def test_long_answers_are_cut_and_paging_misses_nothing(start):
    api = start(worker=False)
    api.upload("ACME", random_walk(3000))
    rows = "".join(f"2024-06-2{day},T{n:03},{day}\n" for n in range(300) for day in (7, 8))
    ok(api.post("/prices", content="Date,Ticker,Close\n" + rows))
    levels = [n / 100 for n in range(1, 100)]
    with assistant(f"{api.url}/mcp") as client:
        for size in ({}, {"limit": 400}, {"limit": 400, "levels": levels}):
            forecast = client.call("forecast", ticker="ACME", days=365, **size)
            assert forecast["points"][-1]["horizon"] == 365
            assert f"{len(forecast['points'])} of 365" in forecast["cut"][0]
        assert "No more fit" in client.call("prices", ticker="ACME", limit=400)["cut"][0]
        for tool, field in (("watchlist", "tickers"), ("watchlist_forecast", "forecasts")):
            seen = []
            while len(seen) < 301:
                answer = client.call(tool, limit=400, offset=len(seen))
                seen += [row["ticker"] for row in answer[field]]
                assert (f"offset={len(seen)}" in answer["cut"][0]) == (len(seen) < 301)
            assert seen == ["ACME", *(f"T{n:03}" for n in range(300))]


def test_every_argument_is_described():
    for tool in tools_for(may_write=True).values():
        assert "$ref" not in str(tool.schema)
        plain = {
            name for name, one in tool.schema["properties"].items() if "description" not in one
        }
        assert plain <= {"symbols", "ticker"}, tool.name


def test_the_server_starts_without_the_mcp_package():
    code = "import sys, app.cli.main, app.cli.serving; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
