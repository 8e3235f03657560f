"""The command line, with no server running."""

import json
import subprocess
import sys

import pytest

from tests.generated import as_csv, random_walk
from tests.processes import environment, tickcone
from tests.standins.yahoo import Listing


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


def test_exit_codes_tell_failures_apart(run, tmp_path):
    for name, close in (("a", 10), ("b", 11)):
        (tmp_path / f"{name}.csv").write_text(f"Date,Close\n2024-01-02,{close}\n")
    run("import a.csv --ticker ACME")
    assert "mistyped" in " ".join(run("refresh NOPE -f csv", exits=1).split())
    assert "days" in run("forecast --days 0", exits=2)
    assert "not tracked" in run("trend NOPE", exits=3)
    assert "replace" in run("import b.csv --ticker ACME", exits=4)


def test_help_loads_nothing_heavy():
    script = (
        "import sys, atexit; from app.cli.main import run; sys.argv[1:] = ['--help'];"
        "atexit.register(lambda: print({'numpy', 'sqlalchemy', 'pydantic'} & set(sys.modules)));"
        "run()"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--install-completion" in output
    assert output.endswith("set()\n")
