import csv
from dataclasses import replace

import numpy as np
import pytest

from tests.generated import random_walk
from tests.service import problem

PATH = "/tickers/ACME/regression"


def csv_rows(api, path, **params):
    response = api.get(path, params={"format": "csv", **params})
    return list(csv.DictReader(response.text.splitlines()))


def test_both_methods_give_polyfits_line_over_the_dates_asked_for(start, database_url):
    api, bars = start(database_url, worker=False), random_walk(300)
    api.upload("ACME", bars)
    asked = bars[50:250]
    period = {"start": str(asked.date[0]), "end": str(asked.date[-1])}
    days = (asked.date - asked.date[0]).astype(float)
    line = np.polyfit(days, asked.close, 1)
    for method in ("exact", "gradient"):
        fit = api.read(PATH, method=method, **period)
        assert [fit["coefficients"]["date"], fit["intercept"]] == pytest.approx(line, rel=1e-9)
        assert [p["fitted"] for p in fit["fitted"]] == pytest.approx(np.polyval(line, days))
        assert fit["converged"]
    assert (len(fit["loss"]), fit["loss"][-1]) == (700, pytest.approx(fit["mse"] / 2))
    terms = csv_rows(api, PATH, **period)
    assert [float(row["coefficient"]) for row in terms] == pytest.approx(line[::-1])
    assert len(csv_rows(api, PATH, table="fitted", **period)) == 200
    assert csv_rows(api, PATH, table="loss", method="gradient")[-1]["iteration"] == "700"


def test_rows_that_lack_a_feature_are_skipped_and_a_short_descent_says_so(start):
    api, bars = start(worker=False), random_walk(100)
    volume = np.where(np.arange(100) < 10, np.nan, np.arange(100))
    api.upload("ACME", replace(bars, volume=volume))
    fit = api.read(PATH, features="date,volume", method="gradient", iterations=3)
    assert (fit["observations"], fit["start"], fit["converged"]) == (90, str(bars.date[10]), False)
    assert "not converged" in fit["summary"]


def test_impossible_requests_name_their_cause(start):
    api, bars = start(worker=False), random_walk(100)
    api.upload("ACME", replace(bars, low=np.full(100, np.nan), volume=np.ones(100)))
    for query, cause in {
        "features=volume": "volume is constant",
        "features=low": "has no low",
        "features=open,high": "high is collinear with open",
        "features=open,high&components=2": "components=1",
        "features=date,date": "only once",
        "features=close": "features",
        "components=2": "components=1",
        "method=gradient&learning_rate=5": "diverges",
        "method=gradient&learning_rate=nan": "learning_rate",
        "iterations=100001": "iterations",
        "start=2024-06-27": "at least 3 rows",
        "start=2030-01-01": "no rows",
    }.items():
        assert cause in problem(api.get(f"{PATH}?{query}"), 422), query
    assert "not tracked" in problem(api.get("/tickers/NONE/regression"), 404)
