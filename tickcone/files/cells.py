"""Typed cells, from a workbook, JSON or Parquet, as tab-separated text."""

from collections.abc import Iterable

from tickcone import limits
from tickcone.errors import TooLarge

CELLS = 12_000_000  # more than fit in the unpacked limit, unless nearly all are empty
_SPACES = str.maketrans('\t\r\n"', "    ")


def require(within_limit: bool, excess: str) -> None:
    if not within_limit:
        raise TooLarge(f"The file {excess}. Save just the prices as CSV, or split it.")


def check_unpacked(size: int) -> None:
    limit = limits.UNPACKED_BYTES
    require(size <= limit, f"unpacks to more than {limit // limits.MIB} MiB")


def check_extent(rows: int, cells: int) -> None:
    require(rows <= limits.UPLOAD_ROWS, f"has over {limits.UPLOAD_ROWS:,} rows")
    require(cells <= CELLS, f"spans more than {CELLS:,} cells")


def text_of(rows: Iterable[Iterable[object]]) -> str:
    lines, size = [], 0
    for row in rows:
        lines.append("\t".join(map(cell_text, row)).rstrip("\t") + "\n")
        size += len(lines[-1])
        if size > limits.UNPACKED_BYTES:
            check_unpacked(size)
    return "".join(lines)


def cell_text(value: object) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value).translate(_SPACES)
    # The exponent tells the number reader that the point in 1.234 is no thousands mark.
    text = f"{value:.0f}" if value.is_integer() else repr(value)
    return f"{text}e0" if "." in text and "e" not in text else text
