"""The command line, with no server running."""

import json
import subprocess
import sys

import pytest

from tests.generated import as_csv, random_walk
from tests.processes import environment, tickcone
from tests.showcase import fill
from tests.standins.yahoo import Earnings, Listing


@pytest.fixture
def run(sqlite_url, yahoo, tmp_path):
    def run_command(line, exits=0):
        result = tickcone(*line.split(), env=environment(sqlite_url, yahoo), cwd=tmp_path)
        assert result.returncode == exits, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout + (result.stderr if exits else "")

    return run_command


def test_commands_answer_as_the_api_does(run, start, yahoo, tmp_path):
    yahoo.listings["ONE"] = Listing(random_walk(700, 1))
    (tmp_path / "list.txt").write_text("# mine\none\n")
    (tmp_path / "two.csv").write_bytes(as_csv(random_walk(700, 2)))
    assert "700" in run("add list.txt")
    assert json.loads(run("import two.csv -f json"))["tickers"][0]["ticker"] == "TWO"
    questions = {
        "simulate A --days 30": "/tickers/SIM-A",
        "forecast --days 3": "/forecast?days=3",
        "forecast one": "/tickers/ONE/forecast",
        "trend TWO --start 2024-01-01": "/tickers/TWO/trend?start=2024-01-01",
        "pca --weights ONE:1,TWO:3": "/pca?weights=ONE:1,TWO:3",
        "pca ONE --columns date,close": "/tickers/ONE/pca?columns=date,close",
        "backtest --start 2024-01-01 --rows rows.csv": "/backtests/1",
        "briefing": "/briefing",
    }
    said = {line: json.loads(run(f"{line} --format json")) for line in questions}
    api = start(worker=False)
    for line, path in questions.items():
        assert said[line] == api.read(path), line
    assert (tmp_path / "rows.csv").read_bytes() == api.get("/backtests/1/rows?format=csv").content
    assert run("list -f csv").splitlines() == api.get("/tickers?format=csv").text.splitlines()


def test_reading_commands_print_the_bytes_of_their_calls(run, start, yahoo):
    api = start()
    fill(api, yahoo)
    api.settle()
    api.now = None
    model = api.read("/models")["models"][0]["id"]
    questions = {
        "show acme": "/tickers/ACME?",
        "prices ACME --total-return": "/tickers/ACME/prices?total_return=true",
        "reports ACME --end 2024-06-01": "/tickers/ACME/reports?end=2024-06-01",
        "actions ACME": "/tickers/ACME/actions?",
        "regression ACME --features date,open": "/tickers/ACME/regression?features=date,open",
        "factors ACME --table weights": "/tickers/ACME/factors?table=weights",
        "track-record ACME BOLT": "/track-record?tickers=ACME,BOLT",
        "track-record-rows --limit 3": "/track-record/rows?limit=3",
        "models": "/models?",
        f"models {model} --tickers BOLT": f"/models/{model}?tickers=BOLT",
        f"validation {model} --ticker ACME": f"/models/{model}/validation?ticker=ACME",
        "backtests": "/backtests?",
        "backtests 1": "/backtests/1?",
        "backtest-rows 1 --start 2024-06-01": "/backtests/1/rows?start=2024-06-01",
        "jobs --kind nightly": "/jobs?kind=nightly",
    }
    for line, path in questions.items():
        assert run(f"{line} -f json").rstrip() == api.get(path).text, line
        assert run(f"{line} -f csv").splitlines() == api.get(f"{path}&format=csv").text.splitlines()
        assert len(run(line).splitlines()) > 2, line
    assert json.loads(run("jobs 1 -f json")) == api.read("/jobs/1")
    assert json.loads(run("health -f json")) == api.read("/health")
    assert "sqlite" in run("health")


def test_commands_run_and_cancel_jobs(run, start):
    run("simulate A --days 400")
    api = start(worker=False)
    assert json.loads(run("cancel 1 -f json")) == api.read("/jobs/1")
    assert "cancelled" in run("jobs 1")
    trained = json.loads(run("train SIM-A --model classic --loss mae -f json"))
    assert trained == api.read("/jobs/2")["result"]
    assert "inflation" in run("refresh-factors", exits=1)  # The stand-in has no such figures.
    assert run("remove sim-a") == ""
    assert api.read("/tickers") == {"tickers": []}


def test_report_dates_are_fetched_imported_and_removed(run, yahoo, tmp_path):
    yahoo.listings = {symbol: Listing(random_walk(30)) for symbol in ("ACME", "BOLT")}
    yahoo.earnings["ACME"] = Earnings(["2024-04-25T07:00-04:00"])
    run("add ACME")
    assert "2024-07-25?" in run("list")
    yahoo.date_faults["page"] = 503, b""
    assert "refresh-reports" in run("add BOLT")
    assert "HTTP 503" in run("refresh-reports ACME -f csv", exits=1)

    (tmp_path / "dates.csv").write_text("ticker;date\nACME;01.08.2024\nNOPE;02.08.2024\n")
    assert "Left out NOPE" in run("import-reports dates.csv --date-order dmy")
    assert "2024-08-01 (confirmed)" in run("show ACME")
    assert json.loads(run("remove-reports ACME --start 2024-07-01 -f json"))["removed"] == 1


def test_import_takes_an_encoding(run, tmp_path):
    (tmp_path / "a.csv").write_text("Date,Close\n2024-01-02,10\n", encoding="cp500")
    assert json.loads(run("import a.csv -t ACME --encoding cp500 -f json"))["inserted"] == 1


def test_an_option_of_the_other_call_is_refused(run):
    assert "--weights goes without" in run("pca ACME --weights A:1", exits=2)
    assert "--tickers goes without" in run("forecast ACME --tickers KO", exits=2)
    assert "--days" in run("forecast --day 30", exits=2)
    assert "FIRST is not" in run("list THIRD --tickers FIRST --tickers SECOND", exits=3)
    assert "--columns goes with " in run("pca --columns date,close", exits=2)


def test_exit_codes_tell_failures_apart(run, tmp_path):
    for name, close in (("a", 10), ("b", 11)):
        (tmp_path / f"{name}.csv").write_text(f"Date,Close\n2024-01-02,{close}\n")
    run("import a.csv --ticker ACME")
    assert "mistyped" in " ".join(run("refresh NOPE -f csv", exits=1).split())
    assert "days" in run("forecast --days 0", exits=2)
    assert "not tracked" in run("trend NOPE", exits=3)
    assert "--replace" in run("import b.csv --ticker ACME", exits=4)
    assert "`tickcone backtests` to list" in run("backtests 7", exits=3)


def test_help_loads_nothing_heavy():
    script = (
        "import sys, atexit; from app.cli.main import run; sys.argv[1:] = ['--help'];"
        "atexit.register(lambda: print({'numpy', 'sqlalchemy', 'pydantic'} & set(sys.modules)));"
        "run()"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--install-completion" in output
    assert output.endswith("set()\n")


def test_a_command_loads_only_its_own_service(sqlite_url):
    script = (
        "import sys, atexit; from app.cli.main import run; sys.argv[1:] = ['trend', 'NOPE'];"
        "atexit.register(lambda: print(*sys.modules)); run()"
    )
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, env=environment(sqlite_url), capture_output=True, text=True)
    loaded = set(result.stdout.split())
    assert "app.services.trends" in loaded
    assert not loaded & {"fastapi", "app.worker", "app.services.pca", "app.services.forecasting"}
