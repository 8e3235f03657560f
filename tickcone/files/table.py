"""Lines split into cells, and the cells gathered into columns."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tickcone import limits
from tickcone.arrays import Indices
from tickcone.errors import TooLarge
from tickcone.files.column import Column, pack
from tickcone.files.text import check_row_count

GAPS = "  "  # columns lined up with runs of spaces, where a cell may hold single ones
SEPARATORS = ["\t", ";", ",", "|", GAPS, " "]
_CHUNK_CELLS = 30_000


@dataclass(frozen=True)
class Table:
    """The rows that have content. `widths` counts cells, less any empty ones past the header's."""

    lines: Indices
    widths: Indices
    packed: dict[int, bytes]

    def column(self, place: int) -> Column:
        return Column(self.packed[place], self.lines)


def split_rows(lines: list[str], separator: str) -> list[list[str]]:
    """One row for each line: a stray quote spoils its own line and no other."""
    if separator == GAPS:
        return [re.split(r" {2,}", line.strip()) for line in lines]
    if separator == " ":
        lines = [line.strip().replace("\t", " ") for line in lines]
    elif '"' not in "".join(lines):
        return [line.split(separator) for line in lines]
    with suppress(csv.Error):
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        if len(rows) == len(lines):
            return rows
    if len(lines) == 1:
        return [lines]  # a cell too long for the csv module is no value
    return [split_rows([line], separator)[0] for line in lines]


def read_table(
    lines: list[str], start: int, separator: str, width: int, places: Iterable[int]
) -> Table:
    """The columns at `places` of the rows from `lines[start]` on."""
    blank = f'{separator} \t"\xa0'
    filled = [at for at in range(start, len(lines)) if lines[at].strip(blank)]
    check_row_count(len(filled))
    if len(filled) * width > limits.UPLOAD_BYTES:
        raise TooLarge(f"The table spans more than {limits.UPLOAD_BYTES:,} cells. Split it.")
    pieces: dict[int, list[bytes]] = {place: [] for place in places}
    widths: list[int] = []
    step = max(_CHUNK_CELLS // width, 50)
    for first in range(0, len(filled), step):
        chunk = [lines[at] for at in filled[first : first + step]]
        cells, counts = _rectangle(chunk, separator, width)
        widths += counts
        for place, column in pieces.items():
            column.append(pack(cells[place::width]))
    packed = {place: b"".join(column) for place, column in pieces.items()}
    return Table(np.array(filled, np.intp) + 1, np.array(widths, np.intp), packed)


def _rectangle(lines: list[str], separator: str, width: int) -> tuple[list[str], list[int]]:
    """`width` cells of each line, in one list, and how many each line really had."""
    text = separator.join(lines)
    is_plain = " " not in separator and '"' not in text
    if is_plain and {line.count(separator) for line in lines} == {width - 1}:
        return text.split(separator), [width] * len(lines)  # much faster than line by line
    rows = split_rows(lines, separator)
    counts = [width if len(row) == width else _fit(row, width) for row in rows]
    return list(chain.from_iterable(rows)), counts


def _fit(row: list[str], width: int) -> int:
    """Pad or cut the row to `width`, and tell how many cells it really had."""
    count = len(row) if len(row) < width or "".join(row[width:]).strip() else width
    row[width:] = []
    row += [""] * (width - len(row))
    return count
