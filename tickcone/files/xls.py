"""The sheets of an Excel 97-2003 workbook as tab-separated text.

Calamine reads these too, but builds every sheet's whole rectangle before its size can be asked.
"""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from tickcone.errors import BadInput, TickconeError
from tickcone.files.cells import check_extent, check_unpacked, text_of

if TYPE_CHECKING:
    from xlrd.sheet import Sheet

XLS_MARK = b"\xd0\xcf\x11\xe0"


def xls_texts(data: bytes) -> list[tuple[str, str]]:
    try:
        return list(_texts(data))
    except TickconeError:
        raise
    except Exception as error:  # xlrd meets damage with errors of every class
        raise BadInput("The workbook is damaged or locked. Save it again, or as CSV.") from error


def _texts(data: bytes) -> Iterator[tuple[str, str]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=_records(data), logfile=io.StringIO(), on_demand=True, ragged_rows=True
    )
    cells = size = 0
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        cells += sheet.nrows * sheet.ncols
        check_extent(sheet.nrows, cells)
        if not sheet.visibility:
            text = text_of(_rows(sheet, book.datemode))
            check_unpacked(size := size + len(text))
            yield sheet.name, text
        book.unload_sheet(index)


def _records(data: bytes) -> bytes:
    """Taken out by olefile, because xlrd follows a looped chain of sectors for ever."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        name = "Workbook" if container.exists("Workbook") else "Book"
        # A short stream lies within the root's, and either may claim any size.
        check_unpacked(max(container.get_size(name), getattr(container.root, "size", 0)))
        return container.openstream(name).read()


def _rows(sheet: "Sheet", datemode: Literal[0, 1]) -> Iterator[list[object]]:
    import xlrd

    for at in range(sheet.nrows):
        row: list[object] = list(sheet.row_values(at))
        for place, kind in enumerate(sheet.row_types(at)):
            if kind == xlrd.XL_CELL_DATE:
                moment = xlrd.xldate_as_datetime(float(sheet.cell_value(at, place)), datemode)
                row[place] = str(moment).removesuffix(" 00:00:00")
            elif kind in (xlrd.XL_CELL_ERROR, xlrd.XL_CELL_BOOLEAN):  # stored as small numbers
                row[place] = None
        yield row
