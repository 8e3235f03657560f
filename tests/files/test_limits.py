import pytest

from benchmarks.fuzz_readers import fuzz
from tests.files.samples import HEADER, cells, closes, joined, read, walk
from tickcone import limits
from tickcone.errors import TooLarge


def test_the_row_limit_counts_rows_of_prices_exactly(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_ROWS", 50)

    assert len(closes(joined([["Title"], HEADER, *cells(walk(50))]))) == 50
    with pytest.raises(TooLarge, match="50 rows"):
        read(joined([HEADER, *cells(walk(51))]))


TICKERS = [f"T{number}X" for number in range(limits.SYMBOLS + 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x\n" * (limits.UPLOAD_ROWS + 1000), "rows"),
        ("," * 5_000_000, "line"),
        ("Date,Ticker,Close\n" + joined(["2024-01-02", name, 1] for name in TICKERS), "tickers"),
        (joined([["Date", *TICKERS], ["2024-01-02", *[1] * len(TICKERS)]]), "tickers"),
        ("Date,Close" + ",x" * 10_000 + "\n" + "2024-01-02,1\n" * 10_000, "cells"),
        ("2024-01-02" + ",1" * 100_000, "cells"),
    ],
    ids=["rows", "one line", "long", "wide", "ragged", "columns"],
)
def test_input_past_a_limit_is_refused(content, cause):
    with pytest.raises(TooLarge, match=cause):
        read(content)


def test_a_short_fuzz_finds_nothing():
    report = fuzz(range(600))

    assert report.failures == []
    assert 100 < report.accepted < 600
