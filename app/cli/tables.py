"""Prints reports: as the API's JSON or CSV, or as a table for people."""

import sys
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from app.cli.wording import printable
from app.schemas.common import Report, Table
from app.schemas.pages import Pages, joined, text_of
from app.schemas.terminal import amount

if TYPE_CHECKING:
    from rich.console import Console


async def show(answer: Report | Pages, output: str, fields: Collection[str]) -> None:
    """`fields` are those of the command's options that a remedy may name."""
    if output != "table":
        async for part in text_of(answer, as_csv=output == "csv"):
            sys.stdout.buffer.write(part)
        sys.stdout.buffer.write(b"" if output == "csv" else b"\n")
        sys.stdout.flush()
        return
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    report = await joined(answer)
    table = report.terminal_table()
    if rows := list(table.rows):
        _draw(console, table._replace(rows=rows), fields)
    for remark in list(report.remarks()) or ([] if rows else ["There is nothing to show."]):
        console.print(printable(remark, fields))


def _draw(console: "Console", table: Table, fields: Collection[str]) -> None:
    """Rich takes most of a second for a thousand rows, so it lays out only what must be folded."""
    from rich.cells import cell_len

    is_number = [type(cell) in (int, float) for cell in next(iter(table.rows))]
    formats = [table.formats.get(name) for name in table.columns]
    rows = [[printable(text, fields) for text in map(_cell, row, formats)] for row in table.rows]
    widths = [max(map(cell_len, column)) for column in zip(table.columns, *rows, strict=True)]
    if (span := sum(widths) + 2 * (len(widths) - 1)) + 2 > console.width and console.is_terminal:
        console.print(_folded(table.columns, is_number, rows))
        return

    def line(cells: Sequence[str]) -> str:
        padded = (
            (text.rjust if right else text.ljust)(width + len(text) - cell_len(text))
            for text, right, width in zip(cells, is_number, widths, strict=True)
        )
        return f" {'  '.join(padded)}".rstrip()

    rule = "-" if console.options.ascii_only else "─"
    console.out("", line(table.columns), sep="\n", style="bold")
    console.file.write("\n".join([f" {rule * span}", *map(line, rows), "\n"]))


def _folded(columns: Sequence[str], is_number: list[bool], rows: list[list[str]]) -> Any:
    import rich.box
    import rich.table

    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, right in zip(columns, is_number, strict=True):
        drawn.add_column(name, justify="right" if right else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*row)
    return drawn


def _cell(value: object, number_format: str | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return format(value, number_format) if number_format else amount(value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M %Z}"
    return "" if value is None else str(value)
