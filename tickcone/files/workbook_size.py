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
from tickcone.files.cells import CELLS, check_extent, check_unpacked, require
from tickcone.files.ods_size import check_ods_content

_PARTS = 2 * limits.SYMBOLS
_CELL_PART = re.compile(rb"sheetData|sst[\s>]")


def check_size(archive: ZipFile) -> None:
    parts = archive.infolist()
    require(len(parts) <= _PARTS, f"has more than {_PARTS:,} parts")
    check_unpacked(sum(part.file_size for part in parts))
    survey = _Survey()
    for part in parts:
        # Unlike `read()`, this stops at the declared size, and then fails if that was a lie.
        with archive.open(part) as stream:
            content = stream.read(part.file_size + 1)
        if part.filename.lower() == "content.xml":
            check_ods_content(content)
        elif _CELL_PART.search(content):
            survey.add(content)
    check_unpacked(survey.text_size())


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
            require(declared <= CELLS, f"declares more than {CELLS:,} texts")

    def _place(self, reference: str | None) -> None:
        if reference is None:
            self.column += 1
        else:
            letters = reference.rstrip("0123456789")
            self.row, self.column = int(reference[len(letters) :]), _column_number(letters.upper())

    def _grow(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        check_extent(self.height, self.earlier_cells + self.height * self.width)

    def _text(self, text: str) -> None:
        if self.within == "string":
            self.lengths[-1] += len(text)
        elif self.within == "use" and text.strip().isdecimal():
            self.uses[int(text)] += 1
