import io
import zipfile

import pytest

from tests.files.samples import (
    HEADER,
    assert_same,
    cells,
    closes,
    only,
    read,
    walk,
    workbook,
)
from tickcone import limits
from tickcone.errors import BadInput, TooLarge

BARS = walk(10)
ROWS = [
    HEADER,
    *([day, *row] for day, row in zip(BARS.date.tolist(), BARS.values().T.tolist(), strict=True)),
]


def with_parts(parts):
    changed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Data=ROWS))) as source,
        zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name, content in ({n: source.read(n) for n in source.namelist()} | parts).items():
            target.writestr(name, content)
    return changed.getvalue()


def sheet(rows):
    return {"xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>"}


def test_prices_are_found_behind_a_cover_and_lines_are_the_sheets_rows():
    series = only(workbook(Cover=[["Report"]], Data=[[], [], *([None, *row] for row in ROWS)]))

    assert_same(series.bars, BARS)
    assert series.lines[0] == 4
    assert "'Data'" in series.notes[0]


def test_text_cells_and_csv_pasted_into_one_column_are_read():
    rows = [HEADER, *cells(BARS)]

    assert_same(only(workbook(Data=rows)).bars, BARS)
    assert_same(only(workbook(Data=[[",".join(row)] for row in rows])).bars, BARS)


def test_a_real_number_keeps_its_value_beside_text_with_decimal_commas():
    rows = [["Date", "Close"], ["2024-01-02", 1.234], ["2024-01-03", "1,25"]]

    assert closes(workbook(Data=rows)) == [1.234, 1.25]


def test_sheets_named_after_tickers_are_those_tickers():
    book = workbook(KO=ROWS, PEP=ROWS[:4])

    assert {one.symbol: len(one.bars) for one in read(book).series} == {"KO": 10, "PEP": 3}
    assert len(only(book, symbol="PEP").bars) == 3


@pytest.mark.parametrize(
    "parts",
    [
        sheet('<row><c><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'),
        sheet("<row><c><v>1</v></c></row><row r='999999'>" + "<c><v>1</v></c>" * 999 + "</row>"),
        {"xl/sharedStrings.xml": '<sst uniqueCount="99999999999"></sst>'},
        sheet('<row><c t="s"><v>0</v></c></row>' * 3000)
        | {"xl/sharedStrings.xml": f"<sst><si><t>{'x' * 100_000}</t></si></sst>"},
    ],
    ids=["far cell", "far row", "declared texts", "repeated text"],
)
def test_a_tiny_workbook_that_would_fill_memory_is_refused(parts):
    with pytest.raises(TooLarge):
        read(with_parts(parts))


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MIB)

    with pytest.raises(TooLarge, match="unpacks to more than 1 MiB"):
        read(with_parts({"padding": bytes(limits.MIB)}))


@pytest.mark.parametrize(
    "content",
    [workbook(Data=ROWS)[:900], with_parts(sheet("<row>")), with_parts({"content.xml": ""})],
    ids=["cut short", "broken XML", "another kind"],
)
def test_a_damaged_workbook_is_refused(content):
    with pytest.raises(BadInput, match="CSV"):
        read(content)
