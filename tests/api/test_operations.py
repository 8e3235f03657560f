import io

import pandas as pd
from prometheus_client.parser import text_string_to_metric_families

from app.services.monitoring import report_in
from tests.generated import bars_of, random_walk
from tests.service import problem
from tests.standins.yahoo import Listing


def test_health_reports_on_the_worker(api):
    assert api.read("/health")["worker"] == "absent"
    api.call(report_in)
    assert api.read("/health")["worker"] == "running"


def test_metrics_count_requests_by_route_jobs_and_stale_data(lite):
    lite.upload("ACME", random_walk(20))
    lite.job("/tickers/NOPE/refresh")
    for _ in range(2):
        lite.read("/tickers/ACME/trend")
    samples = {
        (sample.name.removeprefix("tickcone_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(lite.get("/metrics").text)
        for sample in family.samples
    }
    assert samples["request_seconds_count", "GET", "/tickers/{sym}/trend", "200"] == 2
    assert samples["jobs", "refresh", "failed"] == samples[("stale_tickers",)] == 1
    assert samples[("data_age_days",)] > 365


def test_a_request_id_is_echoed_only_if_it_is_plain(lite):
    assert lite.get("/health", headers={"X-Request-ID": "abc-1"}).headers["x-request-id"] == "abc-1"
    assert lite.get("/nope", headers={"X-Request-ID": "a b"}).headers["x-request-id"].isalnum()


def test_every_kind_of_error_is_a_problem(lite):
    problem(lite.get("/nope"), 404)
    problem(lite.put("/tickers"), 405)
    assert "Content-Type" in problem(lite.post("/backtests", data={"start": "2020-01-01"}), 422)
    problem(lite.post("/models", content=b"{", headers={"Content-Type": "application/json"}), 422)
    assert "`file`" in problem(lite.post("/prices", files={"other": ("a", b"a")}), 422)


def test_text_that_could_start_a_formula_stays_text(lite, yahoo):
    yahoo.listings["ACME"] = Listing(bars_of([10, 9]), name='=HYPERLINK("x"),\n1')
    lite.result("/tickers/ACME/refresh")
    (row,) = pd.read_csv(io.StringIO(lite.get("/tickers?format=csv").text)).itertuples()
    assert (row.name, round(row.change, 6)) == ('\'=HYPERLINK("x"),\n1', -0.1)
