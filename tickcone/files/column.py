"""A column of text cells, kept compactly and read by shape.

A cell's shape is its text with every digit made 0. A column has few shapes, so patterns are
matched once for each shape, and the digits of all its cells are then picked out by position.
pandas is no substitute: it takes a misplaced thousands mark for a right one, can't tell a short row
from empty cells, and is slower on text such as $1,234.50 or 31.01.2024.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tickcone.arrays import Indices

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONGEST_VALUE = 80
_MOST_SHAPES = 2000  # weekdays and months by name make a few hundred; only junk makes more


def pack(cells: Iterable[str]) -> bytes:
    return ("\0".join(cells) + "\0").encode(errors="replace")


def shape_of(cell: str) -> str:
    """The cell's shape, or none if it is too long to be a value."""
    return re.sub("[1-9]", "0", cell) if len(cell) < _LONGEST_VALUE else ""


class Column:
    def __init__(self, packed: bytes, lines: Indices) -> None:
        self._packed = packed
        self._lines = lines

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        return cls(pack(cells) if cells else b"", np.arange(len(cells)) + 1)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, row: int) -> str:
        return self._packed[self._bounds[row] : self._bounds[row + 1] - 1].decode().strip()

    def quote(self, row: int) -> str:
        return f"{self[row][:40]!r} on line {self._lines[row]}"

    def distinct(self) -> tuple[list[str], Indices]:
        """The different cells, and the place of each row's cell among them."""
        cells, codes = _factorize(self._packed)
        return [cell.decode().strip() for cell in cells], codes

    def shapes(self) -> Iterator[tuple[str, Indices]]:
        """Each shape that is short and common enough to be a value, with its rows."""
        shapes, codes = _factorize(self._packed.translate(_ZEROS))
        rows = np.argsort(codes.astype(np.min_scalar_type(len(shapes))), kind="stable")
        counts = np.bincount(codes)
        stops = counts.cumsum()
        for code in np.sort(np.argsort(-counts, kind="stable")[:_MOST_SHAPES]).tolist():
            if len(shapes[code]) <= _LONGEST_VALUE:
                yield shapes[code].decode(), rows[stops[code] - counts[code] : stops[code]]

    def characters(self, shape: str, rows: Indices, places: Sequence[int]) -> NDArray[np.uint8]:
        """The ASCII characters at `places` in the cells of one shape, as (row, place)."""
        if not shape.isascii():
            places = [len(shape[:place].encode()) for place in places]
        buffer = np.frombuffer(self._packed, np.uint8)
        # Gathered place by place, so that no index is as large as the answer.
        starts = self._bounds[rows].astype(np.intp)
        characters = np.empty((len(rows), len(places)), np.uint8)
        for index, place in enumerate(places):
            characters[:, index] = buffer[place:][starts]
        return characters

    def integers(self, shape: str, rows: Indices, places: Sequence[int]) -> Indices:
        """The whole numbers that the digits at `places` spell, of which 18 fit."""
        digits = self.characters(shape, rows, places) - ord("0")
        numbers: Indices = np.einsum("rp,p->r", digits, 10 ** np.arange(len(places))[::-1])
        return numbers

    @cached_property
    def _bounds(self) -> NDArray[np.int32]:
        ends = np.flatnonzero(np.frombuffer(b"\0" + self._packed, np.uint8) == 0)
        return ends.astype(np.int32)


def _factorize(packed: bytes) -> tuple[list[bytes], Indices]:
    cells = packed.split(b"\0")
    cells.pop()
    codes: dict[bytes, int] = defaultdict(count().__next__)
    numbered = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
    return list(codes), numbered
