"""The tables of a web page or of Excel's XML, which many sites hand out under the name .xls."""

import re
from html.parser import HTMLParser

from tickcone.files.cells import check_extent, text_of

_START = re.compile(r"\s*<")
_ROW = re.compile(r"<(?:tr|(?:ss:)?row)[\s>]", re.IGNORECASE)
_COLUMNS = 1000  # the most that a cell may span or skip


def markup_text(text: str) -> str | None:
    """None if the text is no markup with rows."""
    if not (_START.match(text) and _ROW.search(text)):
        return None
    parser = _Rows()
    parser.feed(text)
    return text_of((" ".join("".join(cell).split()) for cell in row) for row in parser.rows)


class _Rows(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[list[str]]] = []
        self.cell: list[str] | None = None
        self.cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        if tag in ("tr", "row"):
            self.rows.append([])
        elif tag in ("td", "th", "cell") and self.rows:
            row, self.cell = self.rows[-1], []
            counts = {k: min(int(v[:9]), _COLUMNS) for k, v in attrs if v and v.isdecimal()}
            skipped = max(counts.get("ss:index", 0) - 1 - len(row), 0)
            spanned = max(counts.get("colspan", 1) - 1, counts.get("ss:mergeacross", 0))
            row += [*[[]] * skipped, self.cell, *[[]] * spanned]
            self.cells += skipped + 1 + spanned
        check_extent(len(self.rows), self.cells)

    def handle_endtag(self, tag: str) -> None:
        if tag.removeprefix("ss:") in ("td", "th", "cell", "tr", "table"):
            self.cell = None

    def handle_data(self, data: str) -> None:
        if self.cell is not None:
            self.cell.append(data)
