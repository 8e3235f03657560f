"""Every call, tool and command. Each part fails if the service has one that it leaves out."""

import re
import shlex
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import httpx

from app.cli.main import COMMANDS
from app.operations.table import OPERATIONS
from benchmarks.bench import clustered_walk, settle
from tests.assistants.client import assistant
from tests.generated import as_csv
from tests.processes import tickcone
from tests.service import ok

HALF_A_YEAR_AGO = date.today() - timedelta(183)  # noqa: DTZ011 (a day more or less is the same)
REPORTS = b"ticker,date\nNEW,2023-02-01\nNEW,2023-05-03\n"
HOLDINGS = [{"ticker": "T0", "quantity": 5}]

# A call with any body, and its command. Writes come last, since they leave the model outdated.
STEPS = [
    ("GET /tickers", None, "list"),
    ("GET /overview?limit=30&sort=-volatility", None, "overview --sort=-volatility"),
    ("GET /search?q=T0", None, "search T0"),
    ("GET /tickers/T0", None, "show T0"),
    ("GET /tickers/T0/prices", None, "prices T0"),
    ("GET /tickers/T0/prices?format=csv", None, None),
    ("GET /prices?format=csv", None, "prices"),
    ("GET /tickers/T1/actions", None, "actions T1"),
    ("GET /tickers/T0/reports", None, "reports T0"),
    ("GET /tickers/T0/trend", None, "trend T0"),
    ("GET /briefing", None, "briefing"),
    ("GET /tickers/T0/regression", None, "regression T0"),
    ("GET /tickers/T0/regression?method=gradient", None, None),
    ("GET /tickers/T0/pca", None, "pca T0"),
    ("GET /pca", None, "pca"),
    ("GET /tickers/T0/factors", None, "factors T0"),
    ("GET /forecast", None, "forecast"),
    ("GET /forecast?days=7&format=csv", None, None),
    ("GET /forecast?days=30", None, None),
    ("GET /tickers/T0/forecast", None, "forecast T0"),
    ("GET /tickers/T0/forecast?days=250", None, None),
    ("GET /tickers/T0/forecast?model=ewma", None, None),
    ("GET /tickers/T0/forecast?model=classic&wait=600", None, None),
    ("GET /tickers/T0/odds?price=90", None, "odds T0 --price 90"),
    ("GET /track-record", None, "track-record"),
    ("GET /track-record/rows", None, "track-record-rows"),
    ("GET /portfolios", None, "portfolios"),
    ("GET /portfolios/all", None, "portfolios all"),
    ("GET /portfolios/all/risk", None, "risk all"),
    ("GET /portfolios/all/stress", None, "stress all"),
    ("GET /portfolios/all/track-record", None, "portfolio-record all"),
    ("GET /alerts", None, "alerts"),
    ("GET /alerts/1", None, None),
    ("GET /messages", None, "messages"),
    ("GET /models", None, "models"),
    ("GET /models/{model}", None, "models {model}"),
    ("GET /models/{model}/validation?ticker=T0", None, "validation {model} --ticker T0"),
    ("GET /jobs", None, "jobs"),
    ("GET /jobs/{job}", None, None),
    ("GET /activity", None, "activity"),
    ("GET /health", None, "health"),
    ("GET /metrics", None, None),
    ("GET /openapi.json", None, "--help"),
    ("POST /backtests", {"start": str(HALF_A_YEAR_AGO)}, f"backtest --start {HALF_A_YEAR_AGO}"),
    ("GET /backtests", None, "backtests"),
    ("GET /backtests/{backtest}", None, "backtests {backtest}"),
    ("GET /backtests/{backtest}/rows?format=csv", None, "backtest-rows {backtest} --format csv"),
    ("POST /models", {}, "train"),
    ("POST /tickers/T0/refresh", None, "refresh T0"),
    ("POST /prices/refresh", None, "refresh"),
    ("POST /tickers", {"symbols": ["T0"]}, "add T0"),
    ("POST /reports/refresh?tickers=T0", None, "refresh-reports T0"),
    ("POST /factors/refresh?tickers=T0", None, "refresh-factors T0"),
    ("POST /check", None, "check"),
    ("POST /messages/test", None, "test-message"),
    ("POST /messages/briefing", None, "send-briefing"),
    (
        "PUT /portfolios/new",
        {"holdings": HOLDINGS},
        "save-portfolio new --holdings '{holdings}'",
    ),
    ("POST /portfolios/new/holdings", b"10 T0", "hold new '10 T0'"),
    ("DELETE /portfolios/new", None, "remove-portfolio new"),
    ("POST /alerts", {"ticker": "T0", "below": 1}, "alert T0 --below 1"),
    ("DELETE /alerts/{alert}", None, "remove-alert {alert}"),
    ("POST /tickers/NEW/prices", "prices.csv", "import prices.csv"),
    ("POST /reports", REPORTS, "import-reports reports.csv"),
    ("DELETE /tickers/NEW/reports", None, "remove-reports NEW"),
    (
        "DELETE /tickers/NEW/prices?start=2024-01-02&end=2024-01-05",
        None,
        "remove-prices NEW --start 2024-01-02 --end 2024-01-05",
    ),
    ("POST /prices", "prices.csv", None),
    ("DELETE /tickers/NEW", None, "remove NEW"),
    ("POST /simulations", {"symbol": "ONE", "days": 1000}, "simulate TWO --days 1000"),
    ("GET /track-record/simulated", None, "simulated-record"),
    ("DELETE /jobs/{queued}", None, "cancel {queued}"),
]
TOOL_ARGUMENTS = {
    "search": {"q": "T0"},
    **{name: {"ticker": "T0"} for name in ("prices", "trend", "forecast")},
    "odds": {"ticker": "T0", "price": 90},
    "portfolio_risk": {"portfolio": "all"},
    "set_alert": {"ticker": "T0", "below": 1},
    "add_tickers": {"symbols": ["T0"]},
}


@dataclass
class Scene:
    """As a mapping, it gives the ids that the steps name."""

    client: httpx.Client
    env: dict
    folder: Path
    bars: int

    def __post_init__(self):
        (self.folder / "prices.csv").write_bytes(as_csv(clustered_walk(self.bars, 1), Ticker="NEW"))
        (self.folder / "reports.csv").write_bytes(REPORTS)
        settle(self.client)

    def __getitem__(self, name):
        if name == "holdings":
            return str(HOLDINGS).replace("'", '"')
        if name == "model":
            return ok(self.client.get("/tickers/T1/forecast?model=lstm"))["model_id"]
        if name == "queued":  # A backtest waits behind another.
            for days in (1, 2):
                body = {"start": str(HALF_A_YEAR_AGO - timedelta(days))}
                job = self.client.post("/backtests", json=body).json()
            return job["id"]
        return max(one["id"] for one in ok(self.client.get(f"/{name}s"))[f"{name}s"])


def calls(scene):
    def send(method, path, body):
        if isinstance(body, str):
            body = (scene.folder / body).read_bytes()
        given = {"json" if isinstance(body, dict) else "content": body}
        answer = scene.client.request(method, path, **given)
        if answer.status_code == 202:
            answer = scene.client.get(f"/jobs/{answer.json()['id']}?wait=600")
            assert answer.json()["state"] == "succeeded", answer.text
        assert answer.is_success, answer.text

    asked = [call.partition("?")[0] for call, *_ in STEPS]
    for operation in OPERATIONS:
        pattern = re.sub(r"{\w+}", "[^/]+", operation.route)
        assert any(re.fullmatch(pattern, call) for call in asked), operation.route
    for call, body, _ in STEPS:
        method, path = call.format_map(scene).split()
        yield call, partial(send, method, path, body), method == "GET"


def tools(scene):
    with assistant(f"{scene.client.base_url}/mcp") as helper:
        for name in helper.tools():
            arguments = TOOL_ARGUMENTS.get(name, {})
            if name == "remove_alert":
                arguments = {"id": scene["alert"]}
            yield f"MCP {name}", partial(helper.call, name, **arguments), False


def commands(scene):
    def run(arguments):
        result = tickcone(*arguments, env=scene.env, cwd=scene.folder)
        # The stand-in has no economy, and a small job may end before the command has started.
        may_fail = ("check", "refresh-factors", "cancel")
        assert result.returncode == 0 or arguments[0] in may_fail, result.stderr

    lines = [line for *_, line in STEPS if line]
    assert {line.split()[0] for line in lines} >= COMMANDS.keys()
    for line in lines:
        yield f"tickcone {line}", partial(run, shlex.split(line.format_map(scene))), False
