import pytest

from app.services.forecasting import publishing
from tests.generated import long_file, random_walk
from tests.service import ok
from tests.worker.test_nightly import evening_of


@pytest.fixture
def walks(start, database_url):
    """More tickers than one write takes, of which every third is a day behind."""
    service = start(database_url, worker=False)
    service.now = evening_of("2024-06-27")
    bars = {f"T{seed:02}": random_walk(100, seed) for seed in range(25)}
    known = {name: one[: -1 if at % 3 else -2] for at, (name, one) in enumerate(bars.items())}
    ok(service.post("/prices", content=long_file(known)))
    return service, bars


def test_tickers_that_are_published_together_each_keep_their_own_record(walks):
    service, bars = walks
    assert service.call(publishing.publish) == 100
    assert service.call(publishing.publish) == 0
    service.now = evening_of("2024-06-28")
    ok(service.post("/prices", content=long_file(bars)))

    def counts(**params):
        record = service.read("/track-record", **params)
        return [record[name] for name in ("published", "late", "graded")]

    assert counts() == [100, 36, 16]
    assert counts(tickers="T00") == [4, 4, 0]
    assert counts(tickers="T01,T23") == [8, 0, 2]


def test_a_ticker_that_changes_before_the_write_is_left_for_the_next_run(walks, monkeypatch):
    service, bars = walks
    forecasts = publishing._forecasts

    def with_a_new_bar_meanwhile(series, served):
        if series.symbol == "T05":
            service.upload("T03", bars["T03"][:-1])
        return forecasts(series, served)

    monkeypatch.setattr(publishing, "_forecasts", with_a_new_bar_meanwhile)
    assert service.call(publishing.publish) == 96
    assert service.read("/track-record/rows", tickers="T03")["rows"] == []
    assert service.call(publishing.publish) == 4
