"""How often the agencies are asked, and what becomes of stored figures."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import insert

from app.db.tables import observations
from app.providers.economy import AGENCIES
from app.services.factor_data import refresh_factors
from app.services.factor_data.stored import ECONOMY, stored_figures
from app.services.jobs.attempt import Attempt
from tests.generated import random_walk
from tests.standins import every_provider_at
from tests.standins.economy import OVER_QUOTA
from tests.standins.macro import macro_server


@pytest.fixture
def macro(monkeypatch):
    async def always_ours(*_):
        pass

    monkeypatch.setattr(Attempt, "confirm", always_ours)
    with macro_server() as server:
        server.serve_generated()
        yield server


def server(start, macro, *database_url, **settings):
    api = start(*database_url, worker=False, **every_provider_at(macro.url) | settings)
    api.now = datetime(2024, 10, 25, 1, tzinfo=UTC)
    api.upload("ACME", random_walk(20))
    return api


def run(api, macro, *, later=timedelta(0), requested=False):
    """The job's result, and what it asked."""
    api.now += later
    macro.economy.today, macro.economy.asked = api.now.date(), []
    attempt = Attempt(0, "factors", None, {"symbols": None, "requested": requested}, 1)
    return api.call(refresh_factors, attempt), macro.economy.asked


def test_over_a_winter_few_requests_bring_every_figure_before_it_counts(start, macro):
    api, requests = server(start, macro), Counter()
    _, asked = run(api, macro)
    assert asked == [("bea",), ("bls", 2015, 2024), ("treasury", 2024), ("treasury", 2023)]
    published = macro.economy.gdp, macro.economy.cpi, macro.economy.rates
    for _ in range(76):
        result, asked = run(api, macro, later=timedelta(1))
        assert result.failed == {}
        requests.update(agency for agency, *_ in asked)
        for agency, levels in zip(AGENCIES, published, strict=True):
            counting = {day + agency.counts_after for day in levels if day.year >= 2024}
            counting = {day for day in counting if day <= api.now.date() + timedelta(1)}
            assert counting <= set(api.call(stored_figures, ECONOMY, agency.factor))
    assert (requests["bea"], requests["bls"]) == (1, 2)
    assert requests["treasury"] < 38


def test_a_failure_is_not_repeated_and_only_missing_years_are_fetched(start, macro, database_url):
    api = server(start, macro, database_url)
    api.upload("OLD", random_walk(600))
    macro.economy.faults = {"bls": OVER_QUOTA, 2022: 503}
    result, _ = run(api, macro)
    assert list(result.failed) == ["inflation", "rate"]
    again, asked = run(api, macro, later=timedelta(hours=1))
    assert (again.failed, asked) == (result.failed, [])
    macro.economy.faults = {}
    result, asked = run(api, macro, later=timedelta(hours=11))
    assert asked == [("bls", 2015, 2024), ("treasury", 2022), ("treasury", 2021)]
    assert (result.fetched, list(result.skipped)) == (["inflation", "rate"], ["growth"])

    assert run(api, macro, requested=True)[1] == [("bea",)]
    assert run(api, macro, requested=True)[1] == []
    api.upload("OLDER", random_walk(900))
    assert run(api, macro)[1] == [("treasury", 2020), ("treasury", 2019)]


def test_stored_figures_stay_and_a_new_base_year_makes_no_step(start, macro):
    api = server(start, macro)
    old = {"ticker": ECONOMY, "series": "rate", "known_on": date(1985, 1, 7), "value": 8.1}
    api.call(lambda ctx: ctx.db.execute(insert(observations).values(old)))
    run(api, macro)
    before = [api.call(stored_figures, ECONOMY, agency.factor) for agency in AGENCIES]
    for levels in (macro.economy.gdp, macro.economy.cpi):
        levels |= {day: 2 * level for day, level in levels.items()}
    assert len(run(api, macro, later=timedelta(130))[0].fetched) == 3
    for agency, then in zip(AGENCIES, before, strict=True):
        now = api.call(stored_figures, ECONOMY, agency.factor)
        assert {day: now[day] for day in then} == pytest.approx(then)
        assert max(now) > max(then)
    assert now[old["known_on"]] == 8.1


def test_a_mirror_of_fred_bars_each_agency_that_has_none(start, macro, monkeypatch):
    for agency in AGENCIES:
        monkeypatch.setattr(agency, "home", macro.url)
    api = server(start, macro, fred_url=macro.url, bea_url=None, treasury_url=None)
    result, asked = run(api, macro, requested=True)
    assert (result.fetched, {agency for agency, *_ in asked}) == (["inflation"], {"bls"})
    assert "TICKCONE_BEA_URL" in result.failed["growth"]
    api.upload("LONG", random_walk(100))
    assert "TICKCONE_FRED_URL" in api.read("/tickers/LONG/factors")["reasons"]["rate"]
