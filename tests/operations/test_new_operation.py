"""A made-up call: its service, its schemas and its declaration are all that it needs."""

import json
from datetime import date
from typing import Literal

import pytest
import typer
from pydantic import Field
from typer.testing import CliRunner

from app.cli.commands import command_function
from app.operations.declaration import Kind, Operation
from app.operations.table import SECTIONS
from app.schemas.common import Query, Report, Table
from tests.service import ok, problem


class CountQuery(Query):
    since: date
    unit: Literal["lines", "words"] = Field("lines", description="What is counted")
    skip_header: bool = False


class Count(Report):
    ticker: str
    count: int

    def table(self):
        return Table(["ticker", "count"], [(self.ticker, self.count)])


async def count(ctx, symbol, file, request):
    assert type(request) is CountQuery
    parts = file.splitlines() if request.unit == "lines" else file.split()
    return Count(ticker=symbol, count=len(parts) - request.skip_header)


COUNT = Operation(
    "count",
    "POST /tickers/{sym}/count",
    "Count a file's lines",
    service=f"{__name__}:count",
    request=f"{__name__}:CountQuery",
    report=f"{__name__}:Count",
    kind=Kind.PLAIN,
    command="count",
    upload="a b\n",
)


@pytest.fixture
def command(monkeypatch, sqlite_url):
    monkeypatch.setenv("TICKCONE_DATABASE_URL", sqlite_url)
    monkeypatch.setattr("app.logs.configure_logs", lambda level: None)
    cli = typer.Typer(rich_markup_mode=None)
    cli.command()(command_function([COUNT]))
    return lambda line: CliRunner().invoke(cli, line.split())


def test_a_declaration_gives_the_route_and_the_command(monkeypatch, start, command, tmp_path):
    monkeypatch.setitem(SECTIONS, "Made up", [COUNT])
    api, file = start(worker=False), tmp_path / "file.txt"
    file.write_text("a b\nc d\n")
    path = "/tickers/ko/count?since=2024-01-01&unit=words&skip_header=true"
    answer = ok(api.post(path, content=file.read_bytes()))
    assert answer == {"ticker": "KO", "count": 3}
    said = command(f"ko {file} --since 2024-01-01 --unit words --skip-header -f json")
    assert json.loads(said.stdout) == answer

    refusal = problem(api.post("/tickers/ko/count?since=2024-01-01&unit=pages"), 422)
    refused = command(f"ko {file} --since 2024-01-01 --unit pages")
    assert (refused.exit_code, refused.stderr) == (2, f"Error: {refusal}\n")
    assert "--since" in command(f"ko {file}").stderr
    shown = " ".join(command("--help").stdout.split())
    assert "lines|words" in shown
    assert "What is counted. By default lines." in shown
