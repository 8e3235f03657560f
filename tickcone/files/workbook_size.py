"""What a workbook would take in memory, measured before Calamine opens it.

Calamine allocates each sheet's whole rectangle and copies a shared string into every cell that
uses it, so a file of a few kilobytes could otherwise abort the process.
"""

import re
from collections import Counter
from functools import lru_cache
from xml.parsers import expat
from zipfile import ZipFile

from tickcone import limits
from tickcone.errors import TooLarge

_CELLS = 12_000_000  # more than fit in the unpacked limit, unless nearly all are empty
_PARTS = 2 * limits.SYMBOLS
_CELL_PART = re.compile(rb"sheetData|sst[\s>]")


def check_size(archive: ZipFile) -> None:
    parts = archive.infolist()
    _require(len(parts) <= _PARTS, f"has more than {_PARTS:,} parts")
    _check_unpacked(sum(part.file_size for part in parts))
    survey = _Survey()
    for part in parts:
        # Unlike `read()`, this stops at the declared size, and then fails if that was a lie.
        with archive.open(part) as stream:
            content = stream.read(part.file_size + 1)
        if _CELL_PART.search(content):
            survey.add(content)
    _check_unpacked(survey.text_size())


def _check_unpacked(size: int) -> None:
    limit = limits.UNPACKED_BYTES
    _require(size <= limit, f"unpacks to more than {limit // limits.MIB} MiB")


def _require(within_limit: bool, excess: str) -> None:
    if not within_limit:
        raise TooLarge(f"The workbook {excess}. Save just the prices as CSV, or split it.")


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[:-9:-1]))


class _Survey:
    """Follows the XML of sheets and shared strings, keeping only their sizes."""

    def __init__(self) -> None:
        self.earlier_cells = self.height = self.width = self.row = self.column = 0
        self.lengths: list[int] = []
        self.uses: Counter[int] = Counter()
        self.within = ""

    def add(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._text
        parser.Parse(content, True)
        self.earlier_cells += self.height * self.width
        self.height = self.width = self.row = self.column = 0
        self.within = ""

    def text_size(self) -> int:
        return sum(length * self.uses[index] for index, length in enumerate(self.lengths))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.within = "use" if attributes.get("t") == "s" else ""
            self._place(attributes.get("r"))
        elif tag in ("v", "is") and (self.row > self.height or self.column > self.width):
            self._grow()
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.within = "string"
            self.lengths.append(0)
        elif tag == "sst":
            declared = int(attributes.get("uniqueCount", 0))
            _require(declared <= _CELLS, f"declares more than {_CELLS:,} texts")

    def _place(self, reference: str | None) -> None:
        if reference is None:
            self.column += 1
        else:
            letters = reference.rstrip("0123456789")
            self.row, self.column = int(reference[len(letters) :]), _column_number(letters.upper())

    def _grow(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        cells = self.earlier_cells + self.height * self.width
        _require(self.height <= limits.UPLOAD_ROWS, f"has over {limits.UPLOAD_ROWS:,} rows")
        _require(cells <= _CELLS, f"spans more than {_CELLS:,} cells")

    def _text(self, text: str) -> None:
        if self.within == "string":
            self.lengths[-1] += len(text)
        elif self.within == "use" and text.strip().isdecimal():
            self.uses[int(text)] += 1
