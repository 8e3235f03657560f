import json
from datetime import UTC, datetime

import pytest

from app.providers import web
from tests.generated import random_walk
from tests.processes import environment, tickcone
from tests.service import ok, problem
from tests.standins import every_provider_at
from tests.standins.economy import OVER_QUOTA
from tests.standins.macro import CONTACT, facts_path, macro_server, quarterly_filings
from tests.standins.tiingo import TOKEN, Share, tiingo_server
from tests.standins.yahoo import Earnings, Listing


@pytest.fixture
def macro(yahoo):
    yahoo.listings["AAPL"] = Listing(random_walk(20), name="Apple Inc.")
    yahoo.earnings["AAPL"] = Earnings(["2024-05-02T16:30-04:00"], coming=["2024-08-01T16:30-04:00"])
    with macro_server() as server:
        server.serve_generated("AAPL")
        server.serve_filings(1, quarterly_filings([2023]))
        yield server


def settings(yahoo, macro):
    return every_provider_at(macro.url) | {"yahoo_url": yahoo.url, "sec_contact": CONTACT}


def failures(api):
    checks = ok(api.post("/check"))["checks"]
    failed = [one for one in checks if one["state"] == "failed"]
    return {f"{one['source']}: {one['gives']}": one["detail"] for one in failed}


def test_each_source_is_tried_by_itself_and_nothing_is_stored(start, yahoo, macro, monkeypatch):
    api = start(worker=False, api_key="full", read_key="read", **settings(yahoo, macro))
    api.now = datetime(2024, 7, 1, tzinfo=UTC)
    problem(api.post("/check", headers={"Authorization": "Bearer read"}), 403)
    api.headers["Authorization"] = "Bearer full"
    revision = api.sql("SELECT revision FROM state")
    checks = ok(api.post("/check"))["checks"]
    assert [one["source"] for one in checks if one["state"] == "works"] == [
        *["Yahoo"] * 4,
        *["BEA", "BLS", "The Treasury", "SEC", "SEC"],
    ]
    assert checks[0]["detail"] == "AAPL: 20 days, up to 2024-06-28."
    assert api.sql("SELECT revision FROM state") == revision
    assert api.sql("SELECT * FROM jobs") == api.sql("SELECT * FROM economy_lookups") == []

    yahoo.search.fault, yahoo.date_faults["page"] = (200, b'{"quotes": []}'), (200, b"<html>")
    macro.economy.faults = {"bls": OVER_QUOTA, "bea": b"<html>"}
    macro.answers[facts_path(1)] = 403
    failed = failures(api)
    assert list(failed) == [
        *["Yahoo: past report dates", "Yahoo: search"],
        *["BEA: growth", "BLS: inflation", "SEC: companies' figures"],
    ]
    assert "25 a day" in failed["BLS: inflation"]
    assert "TICKCONE_BEA_URL" in failed["BEA: growth"]

    monkeypatch.setattr(web, "SECONDS_PER_REQUEST", 0.05)
    monkeypatch.setattr("app.providers.economy.bea.Bea.seconds", None)
    macro.flow.clear()
    assert sum("could not be reached" in detail for detail in failures(api).values()) == 5

    api.ctx.settings.offline, macro.requests, yahoo.downloads = True, [], []
    assert ["TICKCONE_OFFLINE" in detail for detail in failures(api).values()] == [True] * 9
    assert macro.requests == yahoo.downloads == []


def test_tiingo_is_tried_with_its_token_which_no_answer_quotes(start, yahoo, macro):
    with tiingo_server() as tiingo:
        tiingo.shares["AAPL"] = Share(random_walk(20))
        own = {"tiingo_url": tiingo.url, "tiingo_token": TOKEN, "tiingo_pause": 0.001}
        api = start(worker=False, **settings(yahoo, macro) | own)
        assert (failures(api), bool(tiingo.requests)) == ({}, True)
        tiingo.fault = 403, f'{{"detail": "Invalid token: {TOKEN}"}}'.encode()
        ((trial, detail),) = failures(api).items()
    assert (trial, TOKEN in detail) == ("Tiingo: prices", False)
    assert "TICKCONE_TIINGO_TOKEN" in detail


def test_the_command_fails_if_a_source_does_but_not_for_an_optional_one(sqlite_url, yahoo, macro):
    env = environment(sqlite_url, yahoo, **settings(yahoo, macro) | {"sec_contact": ""})
    result = tickcone("check", "--format", "json", env=env)
    states = {one["source"]: one["state"] for one in json.loads(result.stdout)["checks"]}
    assert (result.returncode, states["SEC"], states["BLS"]) == (0, "not_set_up", "works")
    macro.economy.faults["treasury"] = 503
    result = tickcone("check", env=env | {"COLUMNS": "300"})
    assert result.returncode == 1
    assert "The Treasury answered with status 503" in result.stdout
