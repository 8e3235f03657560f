import os

import pytest

from app.services.jobs.attempt import MAX_ATTEMPTS, Superseded, claim
from app.worker import loop
from tests.service import problem, until
from tickcone import limits


def claim_any(ctx):
    return claim(ctx, kinds=["refresh"], only=None, besides=[])


def test_the_same_request_returns_the_waiting_job(start, database_url):
    api = start(database_url, worker=False)
    first, again = api.post("/tickers/acme/refresh"), api.post("/tickers/ACME/refresh?wait=0.1")
    assert (first.status_code, again.status_code) == (202, 202)
    assert first.json()["id"] == again.json()["id"] == api.read(first.headers["location"])["id"]
    assert api.post("/tickers/ACME/refresh?replace=true").json()["id"] != first.json()["id"]
    assert api.delete(first.headers["location"]).json()["state"] == "cancelled"
    assert api.post("/tickers/ACME/refresh").json()["id"] != first.json()["id"]


def test_an_ended_job_cannot_be_cancelled(lite):
    job = lite.job("/tickers/NOPE/refresh")
    assert "already failed" in problem(lite.delete(f"/jobs/{job['id']}"), 409)
    problem(lite.get("/jobs/999"), 404)


def test_a_worker_that_lost_its_lease_can_write_nothing(start, database_url):
    async def finish(ctx, attempt):
        async with ctx.db.write() as tx:
            await attempt.confirm(tx)

    api = start(database_url, worker=False, job_lease=1)
    api.post("/tickers/ACME/refresh")
    first = api.call(claim_any)
    second = until(lambda: api.call(claim_any))
    assert (first.job_id, first.number, second.number) == (second.job_id, 1, 2)
    with pytest.raises(Superseded):
        api.call(finish, first)
    api.call(finish, second)


def test_a_job_that_kills_its_process_fails_after_a_few_tries(lite, monkeypatch):
    monkeypatch.setitem(loop.HANDLERS, "add", lambda ctx, _: ctx.compute.run(os._exit, 9))
    job = lite.job("/tickers", {"symbols": ["ACME"]})
    assert (job["state"], job["attempts"]) == ("failed", MAX_ATTEMPTS)
    assert "died" in job["error"]
    assert lite.call(lambda ctx: ctx.compute.run(abs, -3)) == 3


def test_the_queue_is_bounded(start, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_JOBS", 3)
    api = start(worker=False)
    for number in (0, 1, 2, 0):
        assert api.post(f"/tickers/T{number}/refresh").status_code == 202
    assert "waiting" in problem(api.post("/tickers/T3/refresh"), 503)
    assert len(api.read("/jobs")["jobs"]) == 3
