"""Files of report dates, as people save them."""

from datetime import date

import pytest

from tests.files.samples import joined, walk, workbook
from tests.vendor_data import DATA, needs_vendor_data
from tickcone import limits
from tickcone.errors import BadInput, TooLarge
from tickcone.files.report_dates import read_report_file
from tickcone.prices.reports import Report

HEADER = ["ticker", "date", "timing"]
ROWS = [
    ["KO", "2024-02-13", "before_open"],
    ["KO", "2024-04-30", ""],
    ["BRK-B", "2024-05-03", "after_close"],
]
PLAIN = joined([HEADER, *ROWS])
EXPECTED = {
    "KO": [Report(date(2024, 2, 13), "before_open"), Report(date(2024, 4, 30))],
    "BRK-B": [Report(date(2024, 5, 3), "after_close")],
}


def dated(spelling):
    return joined([HEADER, *([a, f"{date.fromisoformat(b):{spelling}}", c] for a, b, c in ROWS)])


SAVED = {
    "plain": PLAIN,
    "no header": joined(ROWS),
    "windows": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "titles": "Résultats\nsaved 2024-06-01\n\n" + PLAIN.replace(",", ";") + ";;\n",
    "other order": joined([["x", *row[::-1]] for row in [HEADER, *ROWS]]),
    "day first": dated("%d.%m.%Y"),
    "month first": dated("%m/%d/%y"),
    "month names": dated('"%b %d, %Y"'),
    "with times": dated("%Y-%m-%d 21:00:00-04:00"),
    "other spellings": PLAIN.replace("BRK-B", "brk.b").replace("KO", "ＫＯ"),
    "jargon": PLAIN.replace("before_open", "BMO").replace("after_close", "After Market Close"),
    "a vendor's": joined(
        [["Date", "symbol", "reportDate", "timeOfTheDay"], *(["2023-12-31", *row] for row in ROWS)]
    ),
    "workbook": workbook(
        Notes=[["Mine"]], Dates=[HEADER, *([a, date.fromisoformat(b), c] for a, b, c in ROWS)]
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_dates_however_they_are_saved(name):
    saved = SAVED[name]
    assert read_report_file(saved if isinstance(saved, bytes) else saved.encode()) == (EXPECTED, [])


def test_a_row_that_cant_be_read_is_named_and_the_rest_stay():
    bad = "KO,2024-02-30,\nKO,2024-07-23,noon\n\n,2024-07-23,\nKO\n"
    reports, skipped = read_report_file((PLAIN + bad).encode())
    assert reports == EXPECTED
    assert [row.line for row in skipped] == [5, 6, 8, 9]
    assert "'noon'" in skipped[1].reason


def test_an_unclear_word_confirms_nothing():
    rows = [["KO", "2024-02-13", word] for word in ("", "TRUE", "no", "0.0", "FALSCH")]
    reports, skipped = read_report_file(joined([["ticker", "date", "confirmed"], *rows]).encode())
    assert [report.confirmed for report in reports["KO"]] == [True, True, False, False]
    assert [row.line for row in skipped] == [6]


def test_options_settle_what_the_file_cant():
    text = "ticker,date\nKO,01/02/2024\nKO,02/05/2024\n"
    with pytest.raises(BadInput, match="date_order"):
        read_report_file(text.encode())
    file = read_report_file(text.encode("cp500"), date_order="dmy", encoding="cp500")
    assert [report.date.month for report in file.reports["KO"]] == [2, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No columns"),
        ("date,timing\n2024-02-13,\n", "No columns"),
        ("ticker,date,timing\n", "No row"),
        ("ticker,date\nKO,soon\n", "Line 2"),
        ("Ticker,Date,Close\n" + joined(["KO", day, 60] for day in walk().date), "as prices are"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_report_file(text.encode())


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "REPORT_ROWS", 2)
    with pytest.raises(TooLarge):
        read_report_file(PLAIN.encode())


@needs_vendor_data
def test_the_recorded_dates_load_whole():
    data = (DATA / "reports.csv").read_bytes()
    reports, skipped = read_report_file(data)
    assert (sum(map(len, reports.values())), skipped) == (len(data.splitlines()) - 1, [])
