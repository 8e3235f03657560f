"""Rows that are skipped, and raw prices that are adjusted."""

from datetime import date

import numpy as np
import pytest

from tests.files.samples import joined, only, read, walk
from tickcone.prices.bars import Action


def test_every_row_with_content_is_stored_or_named():
    lines = [
        "A title",
        "Date,Low,High,Close,Volume,Note",
        '2024-01-02,1,9,5,100,"two',
        'lines"',
        "",
        "2024-01-03,null,null,null,null,",
        "2024-01-04,1,9,five,100,",
        '2024-01-05,1,9,"5,100,',
        "2024-01-08,1,9,5,100,",
        "2024-01-08,1,9,5,100,",
        "2024-01-09,1,9,5,100,",
        "2024-01-09,1,9,6,100,",
        "2024-01-10,1,9,1,005.5,100,a",
        "2024-01-11,9,5,100,",
        "# 2024-01-12,1,9,5,100,",
        ",,,,,",
        "2024-01-15,0,4,5,lots,",
        "Total,,,,400,",
        "2024-01-16,1,9,5,100,",
        "2024-01-17,1,9,5",
    ]
    causes = {6: "no closing", 7: "'five'", 8: "not a number", 10: "repeats", 11: "different"}
    causes |= {12: "different", 13: "more than", 14: "fewer", 15: "date", 18: "'Total'", 20: "ends"}

    file = read("\n".join(lines))

    assert file.series[0].lines.tolist() == [3, 9, 17, 19]
    assert [skip.line for skip in file.skipped] == list(causes)
    assert all(causes[skip.line] in skip.reason for skip in file.skipped)
    assert "line 17" in file.series[0].notes[0]


def test_a_wide_files_gaps_are_not_faults_but_its_junk_is():
    file = read("Date,A,B,D\n2024-01-02,1,,\n2024-01-03,x,2,\n2024-01-04,,,\n")

    assert [series.symbol for series in file.series] == ["A", "B"]
    assert [(skip.line, skip.symbol) for skip in file.skipped] == [(2, "D"), (3, "A"), (4, None)]


BARS = walk(30)
SPLIT_DAY, DIVIDEND_DAY = date(2021, 3, 29), date(2021, 3, 8)
BEFORE = BARS.date < np.datetime64(SPLIT_DAY)


def raw_file(ratio, adjusted=False, split=None, no_split="1"):
    factors = np.where(BEFORE, ratio, 1)
    columns = {"Date": BARS.date, "Close": BARS.close * factors, "Volume": BARS.volume / factors}
    columns["Dividend"] = np.where(BARS.date == np.datetime64(DIVIDEND_DAY), 0.5 * ratio, 0)
    if adjusted:
        columns["Adj Close"] = BARS.close * np.where(
            BARS.date < np.datetime64(DIVIDEND_DAY), 0.99, 1
        )
    if split:
        columns["Split"] = np.where(BARS.date == np.datetime64(SPLIT_DAY), split, no_split)
    return joined([columns, *zip(*columns.values(), strict=True)])


@pytest.mark.parametrize(
    ("ratio", "evidence"),
    [
        (4, {"split": "4"}),
        (4, {"split": "4:1", "no_split": ""}),
        (0.1, {"split": "1 for 10", "no_split": "0"}),
        (1.05, {"split": "1.05"}),
        (4, {"adjusted": True}),
        (1.5, {"adjusted": True}),
        (0.125, {"adjusted": True}),
        (4, {"adjusted": True, "split": "0.25"}),
    ],
)
def test_raw_prices_volumes_and_dividends_are_adjusted(ratio, evidence):
    series = only(raw_file(ratio, **evidence))

    np.testing.assert_allclose(series.bars.close, BARS.close)
    np.testing.assert_allclose(series.bars.volume, BARS.volume, atol=4)
    assert series.actions == [
        Action(DIVIDEND_DAY, "dividend", pytest.approx(0.5)),
        Action(SPLIT_DAY, "split", ratio),
    ]
    assert "before 2021-03-29" in series.notes[0]


@pytest.mark.parametrize("split", ["4", "1.05"])
@pytest.mark.parametrize("adjusted", [False, True])
def test_prices_that_are_already_adjusted_are_not_adjusted_twice(split, adjusted):
    series = only(raw_file(1, adjusted, split, no_split="0"))

    np.testing.assert_array_equal(series.bars.close, BARS.close)
    assert Action(SPLIT_DAY, "split", float(split)) in series.actions


def test_a_large_dividend_is_not_taken_for_a_split():
    series = only(raw_file(1.42, adjusted=True))

    assert series.bars.close[0] == BARS.close[0] * 1.42
    assert [action.kind for action in series.actions] == ["dividend", "dividend"]
