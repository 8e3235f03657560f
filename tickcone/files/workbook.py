"""The sheets of an xlsx or ods workbook as tab-separated text."""

import io
import zipfile
import zlib
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tickcone.errors import BadInput
from tickcone.files.cells import text_of
from tickcone.files.workbook_size import check_size

_DAMAGE = (
    CalamineError,
    ExpatError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def workbook_texts(data: bytes) -> list[tuple[str, str]]:
    """The name and text of each visible sheet. Line numbers are the sheet's row numbers."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_kind(archive)
            check_size(archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return [
                (sheet.name, _text(book, sheet.name))
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            ]
    except BaseException as error:
        # A panic in Calamine arrives as a BaseException whose class can't be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise BadInput("The workbook is damaged or locked. Save it again, or as CSV.") from error


def _check_kind(archive: zipfile.ZipFile) -> None:
    # Calamine would also open binary workbooks, whose size we can't vet.
    names = {name.lower() for name in archive.namelist()}
    if len(names & {"xl/workbook.xml", "content.xml"}) != 1 or "xl/workbook.bin" in names:
        raise BadInput(
            "The file is a zip archive but not an xlsx or ods workbook. "
            "Unpack it, or save it as xlsx or CSV."
        )


def _text(book: CalamineWorkbook, name: str) -> str:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    # The iterator includes the empty rows above the first cell.
    return "" if sheet.start is None else text_of(sheet.iter_rows())
