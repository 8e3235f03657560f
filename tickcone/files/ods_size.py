"""What an OpenDocument workbook would take in memory: one cell can be repeated a billion times."""

from xml.parsers import expat

from tickcone.files.cells import check_extent, check_unpacked

_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")


def check_ods_content(content: bytes) -> None:
    survey, parser = _Survey(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = survey.start
    parser.EndElementHandler = survey.end
    parser.CharacterDataHandler = lambda text: survey.fill(len(text.strip() and text))
    parser.Parse(content, True)


class _Survey:
    """Only cells that hold something count, as every sheet ends in a million empty rows."""

    def __init__(self) -> None:
        self.earlier_cells = self.height = self.width = self.row = self.column = 0
        self.depth = self.text_size = self.copies = 0
        self.row_copies = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELL_TAGS:
            repeats = _count(attributes, "table:number-columns-repeated")
            self.column += repeats
            self.copies = repeats * self.row_copies
            self.fill(
                sum(len(v) + 1 for k, v in attributes.items() if "val" in k or "formula" in k)
            )
        elif tag == "table:table-row":
            self.row_copies = _count(attributes, "table:number-rows-repeated")
            self.row, self.column = self.row + self.row_copies, 0
        elif tag == "text:s":
            self.fill(_count(attributes, "text:c"))
        elif tag == "table:table":
            self.depth += 1

    def end(self, tag: str) -> None:
        if tag == "table:table":
            self.depth -= 1
            if not self.depth:
                self.earlier_cells += self.height * self.width
                self.height = self.width = self.row = self.column = self.copies = 0

    def fill(self, characters: int) -> None:
        if characters:
            self.text_size += characters * self.copies
            self.height, self.width = self.row, max(self.width, self.column)
            check_extent(self.height, self.earlier_cells + self.height * self.width)
            check_unpacked(self.text_size)


def _count(attributes: dict[str, str], name: str) -> int:
    return max(int(attributes.get(name, 1)), 1)
