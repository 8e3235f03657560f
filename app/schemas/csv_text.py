"""Tables as CSV."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

import orjson

from app.schemas.common import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(
        # The apostrophe makes a spreadsheet show the text and not run it.
        [f"'{cell}" if isinstance(cell, str) and _could_run(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def plain_csv_lines(rows: Iterable[Sequence[object]]) -> bytes:
    """Several times as fast, for rows of nothing but symbols, dates, numbers and None."""
    text = orjson.dumps(list(rows))[2:-2].replace(b"],[", b"\r\n")
    return text and text.replace(b"null", b"").replace(b'"', b"") + b"\r\n"


def to_csv(table: Table) -> str:
    return csv_lines([table.columns]) + csv_lines(table.rows)


def _could_run(text: str) -> bool:
    return text.lstrip(" ").startswith(_FORMULA_STARTS)
