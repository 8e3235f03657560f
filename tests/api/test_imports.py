"""What an upload does to stored prices."""

import csv
import io
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from tests.generated import as_csv, bars_of, random_walk, scaled
from tests.service import ok, problem
from tests.vendor_data import DATA, needs_vendor_data

UPLOAD = "/tickers/ACME/prices"


def test_an_import_is_repeatable_and_names_skipped_rows(api):
    text = b"Date,Close\n2024-01-02,10\n2024-01-03,oops\n2024-01-04,10.5\n"
    first = ok(api.post(UPLOAD, content=text, headers={"Content-Type": "application/json"}))
    assert (first["inserted"], [row["line"] for row in first["skipped"]]) == (2, [3])
    again = ok(api.post(UPLOAD, files={"file": ("acme.csv", text)}))
    assert (again["inserted"], again["updated"]) == (0, 0)
    assert api.read(UPLOAD, start="2024-01-04")["prices"] == [
        {"date": "2024-01-04", "close": 10.5} | dict.fromkeys(["open", "high", "low", "volume"])
    ]


def test_a_contradiction_changes_nothing_without_replace(api):
    bars = random_walk(50)
    api.upload("ACME", bars[:-1])
    original = api.closes("ACME")
    bars.close[20] *= 1.01
    assert str(bars.date[20]) in problem(api.post(UPLOAD, content=as_csv(bars)), 409)
    assert api.closes("ACME") == original
    report = api.upload("ACME", bars, replace=True)
    assert (report["inserted"], report["updated"]) == (1, 1)
    assert api.closes("ACME") == bars.close.tolist()


def test_rounded_closes_agree_and_keep_the_stored_columns(lite):
    bars = random_walk(20)
    lite.upload("ACME", scaled(bars, 0.1))
    closes = pd.DataFrame({"Date": bars.date, "Close": (bars.close * 0.1).round(2)})
    ok(lite.post(UPLOAD, content=closes.to_csv(index=False)))
    assert [bar["volume"] for bar in lite.read(UPLOAD)["prices"]] == (10 * bars.volume).tolist()


def test_replacing_recent_bars_moves_older_ones_to_their_scale(lite):
    bars = random_walk(100)
    lite.upload("ACME", scaled(bars[:-5], 4))
    assert "moved to its scale" in lite.upload("ACME", bars[60:], replace=True)["notes"][0]
    assert lite.closes("ACME") == pytest.approx(bars.close)


def test_replacing_old_bars_on_another_scale_is_refused(lite):
    bars = random_walk(100)
    lite.upload("ACME", bars)
    response = lite.post(UPLOAD, content=as_csv(scaled(bars[:50], 4)), params={"replace": True})
    assert "false jump" in problem(response, 409)
    assert lite.closes("ACME") == bars.close.tolist()


def test_a_file_that_continues_past_a_split_adjusts_what_is_stored(lite):
    bars = random_walk(50)
    lite.upload("ACME", scaled(bars[:-3], 10))
    for _ in range(2):
        ok(lite.post(UPLOAD, content=as_csv(bars[-3:], **{"Stock Splits": [10, 0, 0]})))
        assert lite.closes("ACME") == pytest.approx(bars.close)


def test_a_file_of_many_tickers_is_stored_whole_or_not_at_all(api):
    api.upload("TWO", bars_of([20], ["2024-01-02"]))
    text = "Date,Ticker,Close\n2024-01-02,ONE,10\n2024-01-02,TWO,{}\n"
    problem(api.post("/prices", content=text.format(21)), 409)
    assert api.sql("SELECT ticker FROM stocks") == [("TWO",)]
    report = ok(api.post("/prices", content=text.format(20)))
    assert [(one["ticker"], one["inserted"]) for one in report["tickers"]] == [
        ("ONE", 1),
        ("TWO", 0),
    ]


def test_a_day_that_is_still_trading_is_left_out(lite):
    lite.now = datetime(2024, 6, 28, 15, tzinfo=UTC)
    (skipped,) = lite.upload("ACME", bars_of([10, 11, 12]))["skipped"]
    assert (skipped["line"], lite.closes("ACME")) == (4, [10, 11])


@pytest.mark.parametrize(
    ("symbol", "traded_on", "calendar", "currency"),
    [
        ("ACME", "XNYS", "XNYS", "USD"),
        ("ACME.L", "XLON", "XLON", "GBp"),
        ("^INDEX", "XTKS", "XTKS", None),
        ("COIN", "24/7", "24/7", None),
        ("USDJPY=X", "24/5", "24/5", "JPY"),
        ("ACME", "24/5", "24/5", None),
    ],
)
def test_calendar_and_unit_follow_symbol_and_dates(lite, symbol, traded_on, calendar, currency):
    lite.upload(symbol, random_walk(300, calendar=traded_on))
    ticker = lite.read(f"/tickers/{symbol}")
    assert (ticker["calendar"], ticker["currency"]) == (calendar, currency)


@pytest.mark.parametrize("body", [b"", b"\x00\x01", b"Date,Close\n", b"Date,Close\n2150-01-02,1\n"])
def test_a_useless_file_tracks_nothing(lite, body):
    problem(lite.post(UPLOAD, content=body), 422)
    assert lite.read("/tickers")["tickers"] == []


def test_removal_takes_all_that_belongs_to_the_ticker(api):
    for symbol in ("ACME", "KEEP"):
        api.upload(symbol, random_walk(600))
    api.result("/models")
    assert api.delete("/tickers/ACME").status_code == 204
    problem(api.delete("/tickers/ACME"), 404)
    problem(api.get("/tickers/ACME/trend"), 404)
    for table in ("stocks", "packed_series", "validations"):
        assert api.sql(f"SELECT DISTINCT ticker FROM {table}") == [("KEEP",)]


@needs_vendor_data
def test_real_exports_import_with_no_options(lite):
    expected = (DATA / "exports/expected.tsv").read_text()
    for number, want in enumerate(csv.DictReader(io.StringIO(expected), delimiter="\t")):
        path = f"/tickers/T{number}/prices"
        ok(lite.post(path, content=(DATA / "exports" / want["file"]).read_bytes()))
        bars = lite.read(path)["prices"]
        assert len(bars) == int(want["bars"]), want["file"]
        for side, bar in (("first", bars[0]), ("last", bars[-1])):
            assert bar["date"] == want[f"{side}_date"], want["file"]
            assert bar["close"] == pytest.approx(float(want[f"{side}_close"]), rel=1e-12)


@needs_vendor_data
@pytest.mark.parametrize("name", ["*bad_split.csv", "*100x.csv", "*SAP.DE.csv"])
def test_real_faulty_exports_leave_no_false_crash(lite, name):
    (path,) = (DATA / "exports").glob(name)
    ok(lite.post(UPLOAD, content=path.read_bytes()))
    assert np.abs(np.diff(np.log(lite.closes("ACME")))).max() < 0.3


@pytest.mark.parametrize("rows", [slice(40, 42), slice(-1, None), slice(-3, None)])
def test_correcting_a_few_closes_moves_no_other(lite, rows):
    bars = random_walk(80)
    wrong = bars.merged_with(scaled(bars[rows], 1.5))
    lite.upload("ACME", wrong)
    lite.upload("ACME", bars[rows], replace=True)
    assert lite.closes("ACME") == bars.close.tolist()
    lite.upload("ACME", scaled(bars[rows], 1.2), replace=True)
    assert lite.closes("ACME") == bars.merged_with(scaled(bars[rows], 1.2)).close.tolist()


def test_one_shared_date_at_a_splits_ratio_moves_the_past(lite):
    bars = random_walk(80)
    lite.upload("ACME", scaled(bars[:60], 10))
    lite.upload("ACME", bars[59:], replace=True)
    assert lite.closes("ACME") == pytest.approx(bars.close)


def test_an_export_saved_before_a_stored_split_is_adjusted_for_it(lite):
    bars = random_walk(80)
    ok(lite.post(UPLOAD, content=as_csv(bars[40:], **{"Stock Splits": 4 * (np.arange(40) == 9)})))
    lite.upload("ACME", scaled(bars[:40], 4))
    assert lite.closes("ACME") == pytest.approx(bars.close)


def test_a_file_in_another_currency_is_not_mixed_in(lite):
    bars = random_walk(40)
    lite.upload("ACME.L", bars[:30])
    path = "/tickers/ACME.L/prices"
    assert "EUR" in problem(lite.post(path, content=as_csv(bars[30:], Currency="EUR")), 409)
    ok(lite.post(f"{path}?replace=true", content=as_csv(scaled(bars, 0.01), Currency="GBP")))
    assert lite.read(path)["currency"] == "GBP"


def test_a_hole_in_the_history_is_no_days_move(lite):
    lite.upload("ACME", random_walk(300, end="2018-12-31"))
    recent = scaled(random_walk(22), 1.7)
    lite.upload("ACME", recent)
    change = lite.read("/tickers/ACME/trend")["quarters"][-1]["change"]
    assert change == pytest.approx(recent.close[-1] / recent.close[0] - 1)
    assert "gap" in problem(lite.get("/tickers/ACME/forecast"), 422)
