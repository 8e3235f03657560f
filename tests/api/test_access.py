"""Who gets in."""

import re

import pytest

from tests.generated import random_walk
from tests.processes import environment, serving, tickcone
from tests.service import problem


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_can_neither_read_nor_write(lite, headers):
    lite.read("/tickers")  # A cached answer is guarded too.
    problem(lite.get("/tickers", headers=headers), 403)
    problem(lite.post("/tickers/ACME/refresh", headers=headers), 403)
    assert lite.read("/jobs")["jobs"] == []


def test_a_link_from_another_site_opens_but_starts_nothing(lite):
    lite.upload("ACME", random_walk(600))
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert lite.get("/docs", headers=link).status_code == 200
    problem(lite.get("/tickers/ACME/forecast?model=classic", headers=link), 422)
    problem(lite.post("/models", headers=link), 403)
    assert lite.read("/jobs", kind="classic")["jobs"] == []
    own = {"Origin": lite.url, "Sec-Fetch-Site": "same-origin"}
    assert lite.post("/tickers/ACME/refresh", headers=own).status_code == 202


def test_the_read_key_only_reads(start):
    api = start(api_key="full", read_key="reader")
    for path in ("/docs", "/openapi.json", "/health", "/static/docs.js"):
        assert api.get(path).status_code == 200
    for headers in ({}, bearer("wrong"), {"Authorization": "Basic full"}):
        for path in ("/tickers", "/metrics", "/jobs", "/static/../tickers"):
            problem(api.get(path, headers=headers), 401)

    api.headers.update(bearer("full"))
    api.upload("ACME", random_walk(600))
    api.headers.update(bearer("reader"))
    assert api.read("/tickers/ACME")["bars"] == 600
    problem(api.post("/models"), 403)
    problem(api.delete("/tickers/ACME"), 403)
    assert "full key" in problem(api.get("/tickers/ACME/forecast?model=classic"), 422)
    assert api.read("/forecast", model="classic")["forecasts"] == []
    assert api.read("/jobs", kind="classic")["jobs"] == []


def test_beyond_loopback_a_key_is_generated_shown_once_and_replaceable(sqlite_url, tmp_path):
    env, log = environment(sqlite_url), tmp_path / "log"
    with serving("--host", "0.0.0.0", "--no-worker", env=env, log=log) as client:
        problem(client.get("/tickers"), 401)
    (key,) = re.findall(r"Generated API key.*: (\S+)", log.read_text())
    with serving("--host", "0.0.0.0", "--no-worker", env=env, log=log) as client:
        assert client.get("/tickers", headers=bearer(key)).status_code == 200
        new_key = tickcone("key", env=env).stdout.strip()
        problem(client.get("/tickers", headers=bearer(key)), 401)
        assert client.get("/tickers", headers=bearer(new_key)).status_code == 200
    assert (log.read_text().count(key), log.read_text().count(new_key)) == (1, 0)


@pytest.mark.parametrize(
    "url",
    [
        "mysql+asyncmy://me:hunter2@127.0.0.1:1/x",
        "postgres://me:hunter2@/x",
        "mysql://me:p@hunter2@h/x",
    ],
)
def test_a_database_error_keeps_the_password_to_itself(url):
    result = tickcone("list", env=environment(url))
    assert result.returncode in (1, 2)
    assert "database" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr
