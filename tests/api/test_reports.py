"""Report dates from the user's files."""

import io

import numpy as np
import pandas as pd
import pytest

from app.services.series import load_series
from tests.generated import bars_of, random_walk, trading_days
from tests.service import ok, problem
from tests.standins.yahoo import Listing
from tickcone import limits


def send(api, *rows, **params):
    return ok(api.post("/reports", content="\n".join(["ticker,date,timing", *rows]), params=params))


def dates(api, symbol="ACME", **period):
    return [one["date"] for one in api.read(f"/tickers/{symbol}/reports", **period)["reports"]]


def version(api, symbol="ACME"):
    return api.call(load_series, symbol).version


def trainings(api):
    return len(api.read("/jobs", kind="train")["jobs"])


def test_a_file_is_stored_listed_and_removed(api):
    api.upload("ACME", random_walk(30))
    answer = send(
        api,
        "acme,2024-07-25,after_close",
        "ACME,2024-01-25,",
        "ACME,2024-04-25,before_open",
        "ACME,2024-04-25,before_open",
        "NOPE,2024-04-25,",
        "ACME,2024-02-30,",
    )
    counts = {"reports": 3, "added": 3, "replaced": 0, "repeated": 1}
    assert (answer["tickers"], answer["unknown"]) == ([{"ticker": "ACME", **counts}], ["NOPE"])
    assert [row["line"] for row in answer["skipped"]] == [7]
    coming = {"date": "2024-07-25", "timing": "after_close", "source": "file", "confirmed": True}
    assert api.read("/tickers/ACME/reports", start="2024-04-26")["reports"] == [coming]
    assert api.read("/tickers")["tickers"][0]["next_report"] == coming
    assert dates(api, end="2024-04-25") == ["2024-01-25", "2024-04-25"]

    assert ok(api.delete("/tickers/ACME/reports?start=2024-07-25"))["removed"] == 1
    expected = {"date": "2024-07-25", "timing": "before_open", "source": "rhythm"}
    assert api.read("/tickers/ACME")["next_report"] == expected | {"confirmed": False}
    assert api.sql("SELECT COUNT(*) FROM reports") == [(2,)]
    assert ok(api.delete("/tickers/ACME/reports"))["removed"] == 2
    assert (dates(api), api.read("/tickers/ACME")["next_report"]) == ([], None)
    problem(api.get("/tickers/NOPE/reports"), 404)
    problem(api.delete("/tickers/NOPE/reports"), 404)


def test_only_a_real_change_makes_a_new_version_and_trains(api):
    api.upload("ACME", random_walk(30))
    send(api, "ACME,2024-04-25,", "ACME,2024-07-25,")
    api.settle()
    before, trained = version(api), trainings(api)
    assert send(api, "ACME,2024-07-25,")["tickers"][0]["added"] == 0
    api.delete("/tickers/ACME/reports?end=2020-01-01")
    assert (version(api), trainings(api)) == (before, trained)

    assert send(api, "ACME,2024-07-11,")["tickers"][0]["replaced"] == 1
    assert dates(api) == ["2024-04-25", "2024-07-11"]
    assert (version(api) > before, trainings(api)) == (True, trained + 1)


def test_dates_outlive_new_bars_and_go_with_their_ticker(api, yahoo):
    bars = random_walk(30)
    api.upload("ACME", bars[:-10])
    send(api, "ACME,2024-06-18,before_open", "ACME,2024-09-20,")
    api.upload("ACME", bars[:-9])
    assert api.read("/tickers/ACME")["next_report"]["date"] == "2024-06-18"
    yahoo.listings["ACME"] = Listing(bars)
    api.result("/tickers/ACME/refresh", replace=True)
    assert api.read("/tickers/ACME")["next_report"]["date"] == "2024-09-20"
    assert [str(one.date) for one in api.call(load_series, "ACME").reports] == dates(api)
    assert len(dates(api)) == 2

    api.delete("/tickers/ACME")
    api.upload("ACME", bars)
    assert (dates(api), api.sql("SELECT * FROM reports")) == ([], [])


def test_the_csv_can_be_sent_again_and_the_watchlists_has_flat_columns(lite):
    for symbol in ("BRK.B", "NONE"):
        lite.upload(symbol, random_walk(30))
    symbol = lite.read("/tickers")["tickers"][0]["ticker"]
    file = "ticker,date,timing,confirmed\nBRK.B,2024-05-03,,\nBRK.B,2024-08-02,after_close,no\n"
    ok(lite.post("/reports", files={"file": ("dates.csv", file)}))
    listed = lite.read(f"/tickers/{symbol}/reports")
    saved = lite.get(f"/tickers/{symbol}/reports?format=csv").content
    lite.delete(f"/tickers/{symbol}/reports")
    ok(lite.post("/reports", content=saved))
    assert lite.read(f"/tickers/{symbol}/reports") == listed

    table = pd.read_csv(io.StringIO(lite.get("/tickers?format=csv").text))
    assert table.iloc[0, -4:].to_dict() == {
        "next_report": "2024-08-02",
        "report_confirmed": False,
        "report_timing": "after_close",
        "report_source": "file",
    }
    assert table.iloc[1, -4:].isna().all()


def test_options_and_limits_are_those_of_an_upload(lite):
    lite.upload("ACME", random_walk(30))
    unclear = "ticker,date\nACME,01/02/2024\n"
    assert "date_order" in problem(lite.post("/reports", content=unclear), 422)
    ok(lite.post("/reports?date_order=dmy&encoding=cp1251", content=unclear + "\n" * 2**20))
    assert dates(lite) == ["2024-02-01"]
    problem(lite.post("/reports", content=b" " * (limits.UPLOAD_BYTES + 1)), 413)


def test_a_file_that_fails_halfway_stores_nothing(api, monkeypatch):
    for symbol in ("ACME", "BOLT"):
        api.upload(symbol, random_walk(30))
    monkeypatch.setattr("app.services.reports.editing.queue_training", None)
    problem(api.post("/reports", content="ACME,2024-04-25\nBOLT,2024-04-25"), 500)
    assert dates(api) == dates(api, "BOLT") == []


@pytest.fixture
def company(lite):
    """A server with a share that jumps every 63rd day, and those days as its reports."""
    rng = np.random.default_rng(0)
    steps, jumps = rng.normal(0, 0.01, 1200), np.arange(1200 - 59, 0, -63)
    steps[jumps] = rng.choice([-0.06, 0.06], len(jumps))
    lite.upload("ACME", bars_of((100 * np.exp(steps.cumsum())).round(4)))
    send(lite, *(f"ACME,{day},before_open" for day in trading_days(1200)[jumps]))
    return lite


def test_the_cone_steps_out_on_the_day_that_a_report_moves(company):
    day_5 = "2024-07-08"
    for timing, moved in (("before_open", 5), ("after_close", 6)):
        send(company, f"ACME,{day_5},{timing}")
        company.settle()
        forecast = company.read("/tickers/ACME/forecast", model="lstm")
        assert forecast["points"][4]["date"] == forecast["next_report"]["date"] == day_5
        assert forecast["next_report"] == company.read("/tickers/ACME")["next_report"]
        steps = np.diff([point["hi80"] - point["lo80"] for point in forecast["points"]])
        assert steps.argmax() + 2 == moved
        assert steps.max() > 2 * np.sort(steps)[-2]


def test_a_backtest_knows_no_date_more_than_28_days_ahead(company):
    def rows():
        body = {"start": "2024-01-02", "horizons": [1, 20, 60]}
        backtest = company.result("/backtests", body)["id"]
        return pd.DataFrame(company.read(f"/backtests/{backtest}/rows")["rows"])

    before, moved_from = rows(), pd.Timestamp(dates(company)[-1])
    send(company, f"ACME,{moved_from + pd.Timedelta(days=7):%F},before_open")
    after = rows()
    unaware = pd.to_datetime(before.origin) < moved_from - pd.Timedelta(days=28)
    assert unaware.sum() > 100
    pd.testing.assert_frame_equal(before[unaware], after[unaware], check_exact=True)
    assert not before[~unaware].equals(after[~unaware])
