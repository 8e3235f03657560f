import asyncio

import pytest
from rich.cells import cell_len

from app.cli.tables import show
from app.schemas.common import Report, Table


class Names(Report):
    def table(self):
        return Table(["name", "close"], [("トヨタ", 13.5), ("word " * 10 + "end", 1234.5)])


@pytest.fixture
def lines(capsys, monkeypatch):
    def shown(*, width, is_terminal):
        monkeypatch.setenv("COLUMNS", str(width))
        monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
        monkeypatch.setenv("TERM", "xterm")
        asyncio.run(show(Names(), "table", []))
        return capsys.readouterr().out.strip("\n").splitlines()

    return shown


def test_a_pipe_gets_a_line_a_row_with_the_numbers_aligned(lines):
    table = lines(width=30, is_terminal=False)
    assert [line.split()[-1] for line in (table[0], *table[2:])] == ["close", "13.50", "1,234.50"]
    assert len(set(map(cell_len, table))) == 1


def test_a_narrow_terminal_gets_long_cells_folded(lines):
    holding = [line for line in lines(width=30, is_terminal=True) if "word" in line]
    assert len(holding) > 1
    assert max(map(cell_len, holding)) <= 30
    assert sum(line.count("word") for line in holding) == 10
