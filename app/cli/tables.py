"""Prints reports: as the API's JSON or CSV, or as a table for people."""

import sys
from collections.abc import Collection
from datetime import datetime
from typing import Any

from app.cli.wording import printable
from app.schemas.common import Report, Table
from app.schemas.pages import Pages, joined, text_of
from app.schemas.terminal import amount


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
        console.print(_drawn(table._replace(rows=rows), fields))
    for remark in list(report.remarks()) or ([] if rows else ["There is nothing to show."]):
        console.print(printable(remark, fields))


def _drawn(table: Table, fields: Collection[str]) -> Any:
    import rich.box
    import rich.table

    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, cell in zip(table.columns, next(iter(table.rows)), strict=True):
        side: Any = "right" if type(cell) in (int, float) else "left"
        drawn.add_column(name, justify=side, overflow="fold")
    formats = [table.formats.get(name) for name in table.columns]
    for row in table.rows:
        drawn.add_row(*(printable(text, fields) for text in map(_cell, row, formats)))
    return drawn


def _cell(value: object, number_format: str | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return format(value, number_format) if number_format else amount(value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M %Z}"
    return "" if value is None else str(value)
