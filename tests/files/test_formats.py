"""The same prices in xls, ods, markup, JSON and Parquet."""

import io
import json
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

import tickcone
from tests.files.samples import HEADER, assert_same, cells, closes, only, read, walk
from tests.files.test_workbooks import BARS, ROWS
from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.holdings import read_holdings
from tickcone.files.ticker_list import read_ticker_list

FRAME = pd.DataFrame(BARS.values().T, pd.DatetimeIndex(BARS.date, name="Date"), HEADER[1:])
RECORDS = json.loads(FRAME.reset_index().to_json(orient="records", date_format="iso"))


def xls(*sheets):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="dd/mm/yyyy")
    for index, rows in enumerate(sheets):
        sheet = book.add_sheet(f"Sheet{index}")
        for at, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
            for place, cell in row.items() if isinstance(row, dict) else enumerate(row):
                sheet.write(at, place, cell, *([dated] if hasattr(cell, "year") else []))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(rows):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet>",
        )
    return saved.getvalue()


def ods_row(row, rows=1, columns=1):
    def cell(value):
        kind, name = ("date", "date-value") if hasattr(value, "year") else ("float", "value")
        kind, name = ("string", "string-value") if isinstance(value, str) else (kind, name)
        held = "" if value is None else f'office:value-type="{kind}" office:{name}="{value}"'
        return f'<table:table-cell table:number-columns-repeated="{columns}" {held}/>'

    held = "".join(map(cell, row))
    return f'<table:table-row table:number-rows-repeated="{rows}">{held}</table:table-row>'


def parquet(table):
    pq.write_table(pa.table(table), saved := io.BytesIO())
    return saved.getvalue()


def excel_xml(rows):
    cell = '<Cell><Data ss:Type="String">{}</Data></Cell>'.format
    body = "".join(f"<Row>{''.join(map(cell, row))}</Row>" for row in rows)
    return f'<?xml version="1.0"?>\n<Workbook><Table>{body}</Table></Workbook>'


FILES = {
    "xls": lambda: xls([["Cover"]], ROWS),
    "ods": lambda: ods("".join(map(ods_row, ROWS)) + ods_row([None], 1_048_000, 1024)),
    "html": lambda: FRAME.reset_index().to_html(index=False, float_format=str),
    "excel xml": lambda: excel_xml([HEADER, *cells(BARS)]),
    "records": lambda: json.dumps(RECORDS),
    "wrapped": lambda: json.dumps({"name": "A", "tags": [{"a": 1}], "result": {"bars": RECORDS}}),
    "lines": lambda: "\n".join(map(json.dumps, RECORDS)),
    "arrays": lambda: json.dumps({name: [r[name] for r in RECORDS] for name in HEADER}),
    "rows": lambda: json.dumps([list(record.values()) for record in RECORDS]),
    "letters": lambda: json.dumps(
        [
            dict(zip("ohlcv", row, strict=True)) | {"t": day.value // 10**6}
            for day, *row in FRAME.itertuples()
        ]
    ),
    **{
        f"pandas {orient}": lambda orient=orient: FRAME.to_json(orient=orient, date_format="iso")
        for orient in ("columns", "index", "split", "table")
    },
    "parquet": FRAME.to_parquet,
    "parquet, unnamed index": FRAME.rename_axis(None).to_parquet,
    "parquet in Tokyo": FRAME.tz_localize("Asia/Tokyo").to_parquet,
}


@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_the_same_bars(kind):
    assert_same(only(FILES[kind]()).bars, BARS)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"KO": RECORDS, "BRK.B": RECORDS}),
        json.dumps([{"symbol": name, "prices": RECORDS} for name in ("KO", "BRK.B")]),
        pd.DataFrame({"KO": FRAME.Close, "BRK.B": FRAME.Open}).to_json(date_format="iso"),
        pd.concat({"KO": FRAME, "BRK.B": FRAME}, names=["Ticker"]).to_parquet(),
        pd.concat({"KO": FRAME, "BRK.B": FRAME}, axis=1).swaplevel(axis=1).to_parquet(),
    ],
    ids=["by key", "nested", "side by side", "long parquet", "yfinance parquet"],
)
def test_they_may_hold_many_tickers(content):
    assert {one.symbol: len(one.bars) for one in read(content).series} == {"KO": 10, "BRK-B": 10}


def test_json_names_its_ticker_and_currency_beside_the_table():
    series = only(json.dumps({"meta": {"symbol": "SAP.DE", "currency": "EUR"}, "values": RECORDS}))

    assert (series.symbol, series.currency) == ("SAP.DE", "EUR")


def test_typed_numbers_are_never_taken_for_thousands_and_gaps_are_skipped():
    days, values = ["2024-01-02", "2024-01-03", "2024-01-04"], [1.234, float("nan"), 1.25]
    records = [{"date": day, "close": value} for day, value in zip(days, values, strict=True)]

    for content in (json.dumps(records), parquet({"date": days, "close": values})):
        assert closes(content) == [1.234, 1.25]


def test_lists_and_holdings_come_in_these_formats_too():
    held = [{"ticker": "KO", "quantity": 1.125}]
    found = read_holdings(json.dumps({"holdings": held, "cash": {"EUR": 5.125}}).encode())

    assert (found.positions[0].quantity, found.cash) == (1.125, {"EUR": 5.125})
    assert read_ticker_list(xls([["Symbol"], ["KO"]])).symbols == ["KO"]
    assert read_ticker_list(json.dumps(held).encode()).symbols == ["KO"]


def test_the_library_finds_them_in_a_folder(tmp_path):
    for name, kind in {"A.xls": "xls", "B.ods": "ods", "C.parquet": "parquet"}.items():
        (tmp_path / name).write_bytes(FILES[kind]())
    (tmp_path / "D.json").write_text(FILES["records"]())

    with pytest.warns(UserWarning, match="Sheet1"):
        assert tickcone.read_prices(tmp_path).ticker.tolist() == sorted("ABCD" * len(walk(10)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: xls({0: [1], 65535: {255: 1}}),
        lambda: ods(ods_row([1.0], 1_000_000, 1000)),
        lambda: ods(ods_row([1.0]) + ods_row([None], 10**9) + ods_row([1.0])),
        lambda: ods(ods_row(["x" * 10_000], 1000, 1000)),
        lambda: json.dumps([{f"key{at}": 1} for at in range(4000)]),
        lambda: "<table><tr>" + "<td colspan=1000>" * 13_000,
        lambda: parquet({"close": pa.nulls(limits.UPLOAD_ROWS + 1, pa.int8())}),
    ],
    ids=["xls", "ods repeats", "ods far row", "ods text", "json", "html", "parquet"],
)
def test_a_small_file_that_would_fill_memory_is_refused(make):
    with pytest.raises(TooLarge):
        read(make())


@pytest.mark.parametrize("kind", ["xls", "ods", "records", "parquet"])
def test_a_file_that_was_cut_short_is_refused(kind):
    content = FILES[kind]()

    with pytest.raises(BadInput, match="CSV"):
        read(content[: len(content) // 2])


@pytest.mark.parametrize(
    ("text", "cause"), [("[{}]", "no table"), ("[[]]", "no table"), ('[{"a":\n1,}]', "on line 2")]
)
def test_json_without_a_table_names_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_parquet_without_pyarrow_names_the_extra(monkeypatch):
    content = FILES["parquet"]()
    monkeypatch.setitem(sys.modules, "pyarrow", None)

    with pytest.raises(BadInput, match=r"its checkout, as '\.\[parquet\]'"):
        read(content)
