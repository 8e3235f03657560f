"""One ticker for every spelling, wherever it is given."""

import pandas as pd
import pytest

import tickcone
from tests.files.samples import cells, joined, walk
from tests.service import ok
from tickcone.errors import BadInput
from tickcone.frames.arguments import prices_by_symbol

ROWS = [[row[0], row[4]] for row in cells(walk())]


def file(rows, symbol=None):
    named = [symbol] if symbol else []
    return joined(
        [["Date", "Close", *(["Ticker"] if symbol else [])], *([*r, *named] for r in rows)]
    )


def test_an_address_a_file_and_a_query_name_the_same_ticker(start):
    api = start(worker=False)
    for in_address, in_file in [("BRK.B", "BRK/B"), ("600519.SH", "sh.600519"), ("^IRX", "^irx")]:
        ok(api.post(f"/tickers/{in_address}/prices", content=file(ROWS[:30])))
        ok(api.post("/prices", content=file(ROWS[25:], in_file)))

    listed = {
        one["ticker"]: (one["bars"], one["currency"]) for one in api.read("/tickers")["tickers"]
    }
    assert (listed["600519.SS"], listed["^IRX"][1]) == ((40, "CNY"), None)
    assert (listed["BRK-B"][0], len(listed)) == (40, 3)
    assert api.read("/tickers/nyse:brk.b")["ticker"] == "BRK-B"
    assert api.read("/pca", tickers="BRK.B,SH600519,BRK-B", weights="brk_b:1,600519.SH:1")


def test_the_library_spells_arguments_names_of_files_and_frames_alike(tmp_path):
    (path := tmp_path / "brk.b.csv").write_text(file(ROWS))
    frame = tickcone.read_prices(path)
    mixed = frame.assign(ticker=["BRK.B"] * 20 + ["BRK-B"] * 20)

    assert set(frame.ticker) == {"BRK-B"}
    for same in (tickcone.read_prices(mixed), tickcone.read_prices(frame, ticker="BRK.B")):
        pd.testing.assert_frame_equal(same, frame)
    with pytest.raises(BadInput, match="BRK-B twice"):
        tickcone.read_prices(
            frame.set_index("date").assign(a=1)[["close", "a"]].set_axis(["BRK.B", "BRK-B"], axis=1)
        )


def test_odds_are_asked_for_in_any_spelling():
    assert prices_by_symbol({"BRK.B": 5}, ["BRK-B"]) == {"BRK-B": 5}
