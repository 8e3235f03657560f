import pytest

from app.services.forecasting.publishing import publish
from app.services.simulations import add_demo_tickers


def test_the_demo_has_a_report_and_a_record_that_stays_out_of_the_real_one(lite):
    assert lite.read("/track-record/simulated")["published"] == 0
    lite.call(add_demo_tickers)
    forecast = lite.read("/tickers/SIM-BIRCH/forecast", wait=110)
    assert forecast["next_report"]["source"] == "simulated"
    assert forecast["as_of"] < forecast["next_report"]["date"] < forecast["points"][-1]["date"]

    record = lite.read("/track-record/simulated")
    assert record["summary"].startswith("Simulated: ")
    assert (record["published"], record["pending"]) == (5 * 250 * 4, 5 * (1 + 5 + 10 + 20))
    held = []
    for row in lite.read("/tickers")["tickers"]:
        path = f"/models/{forecast['model_id']}/validation"
        points = lite.read(path, ticker=row["ticker"], horizon=5)["points"][-245:]
        held += [one["lo80"] <= one["actual"] <= one["hi80"] for one in points]
    assert record["horizons"][1]["cover80"] == pytest.approx(sum(held) / len(held), abs=1e-3)

    assert lite.call(publish) == 0
    assert lite.read("/track-record")["published"] == 0
    assert lite.sql("SELECT COUNT(*) FROM record_sums") == [(0,)]
