import pytest

from tests.generated import bars_of, random_walk
from tests.service import problem


def test_only_quarters_that_the_data_does_not_span_are_partial(lite):
    # The first quarter of 2024 ended on Good Friday's eve, and began after New Year's Day.
    lite.upload("ACME", random_walk(61, end="2024-03-28"))
    lite.upload("MORE", random_walk(63, end="2024-04-01"))
    assert [q["partial"] for q in lite.read("/tickers/ACME/trend")["quarters"]] == [False]
    assert [q["partial"] for q in lite.read("/tickers/MORE/trend")["quarters"]] == [
        True,
        False,
        True,
    ]


def test_change_runs_from_the_previous_close_even_when_narrowed(lite):
    lite.upload("ACME", bars_of([100, 120, 110], ["2024-03-28", "2024-04-01", "2024-04-02"]))
    first, second = lite.read("/tickers/ACME/trend")["quarters"]
    assert (first["direction"], first["change"], first["r2"]) == ("flat", 0, None)
    assert (second["direction"], second["slope"]) == ("falling", -10)
    assert second["change"] == pytest.approx(0.1)
    assert lite.read("/tickers/ACME/trend", start="2024-04-01")["quarters"] == [second]
    assert lite.read("/tickers/ACME/trend", end="2020-01-01")["quarters"] == []
    assert "after end" in problem(
        lite.get("/tickers/ACME/trend?start=2024-02-01&end=2024-01-01"), 422
    )
