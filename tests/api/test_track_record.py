"""The record's sums agree with its rows, and outlive a removed ticker."""

from datetime import UTC, datetime

import pandas as pd
import pytest
from sqlalchemy import text

from app.db.migrate import migrate
from app.services.forecasting import track_record
from app.services.forecasting.publishing import publish
from app.services.jobs.queue import wait_for
from app.worker.loop import working
from tests.generated import bars_of, random_walk
from tests.service import problem
from tests.standins.yahoo import Listing

WALKS = {
    "ONE": random_walk(100, 1, end="2024-05-24"),
    "TWO": random_walk(100, 2, 0.03, end="2024-05-24"),
}


def publish_until(api, bars):
    """The days cross from one block of sums into the next."""
    api.now = datetime.fromisoformat(f"{WALKS['ONE'].date[bars - 1]}T23:00").replace(tzinfo=UTC)
    for symbol, walk in WALKS.items():
        api.upload(symbol, walk[:bars])
    api.call(publish)


def assert_sums_agree(api, **query):
    record = api.read("/track-record", **query)
    rows = pd.DataFrame(api.read("/track-record/rows", **query)["rows"])
    graded = rows[rows.live & rows.actual.notna()]
    assert (record["published"], record["graded"]) == (len(rows), len(graded))
    for one in record["horizons"]:
        own = graded[graded.horizon == one["horizon"]]
        assert one["count"] == len(own)
        for level in (50, 80, 95) if len(own) else ():
            held = own.actual.between(own[f"lo{level}"], own[f"hi{level}"])
            assert one[f"cover{level}"] == pytest.approx(held.mean())
    return record


def test_the_record_follows_corrections_and_removals(start, database_url, monkeypatch):
    monkeypatch.setattr(track_record, "_ROWS_A_PAGE", 10)
    api = start(database_url, worker=False)
    for bars in range(62, 100, 5):
        publish_until(api, bars)
    assert api.sql("SELECT COUNT(DISTINCT block) FROM record_sums") == [(2,)]
    first = assert_sums_agree(api)
    assert (first["published"], first["removed"]) == (64, [])
    assert_sums_agree(api, tickers="TWO", start="2024-04-10", end="2024-05-10")
    every = api.read("/track-record/rows")["rows"]
    assert api.read("/track-record/rows", limit=21)["rows"] == every[:21]

    outcome = WALKS["ONE"][62:63]
    api.upload("ONE", bars_of(outcome.close * 1.3, outcome.date), replace=True, screen=False)
    corrected = assert_sums_agree(api)
    assert corrected["horizons"][0]["cover95"] < first["horizons"][0]["cover95"]

    async def migrate_again(ctx):
        async with ctx.db.write() as tx:
            await tx.execute(text("DELETE FROM record_sums"))
            await tx.execute(text("UPDATE alembic_version SET version_num = '0002'"))
        await migrate(ctx.db.url)

    stored = api.sql("SELECT * FROM record_sums ORDER BY ticker, block")
    api.call(migrate_again)
    assert api.sql("SELECT * FROM record_sums ORDER BY ticker, block") == stored

    of_one = api.read("/track-record", tickers="ONE")
    api.delete("/tickers/ONE")
    assert api.read("/track-record")["removed"] == ["ONE"]
    assert api.read("/track-record")["horizons"] == corrected["horizons"]
    assert api.read("/track-record", tickers="ONE")["horizons"] == of_one["horizons"]
    api.now = None
    api.upload("ONE", WALKS["ONE"][80:])  # Coming back with less history loses no grade.
    assert assert_sums_agree(api)["graded"] > corrected["graded"]
    api.delete("/tickers/ONE")
    problem(api.delete("/tickers/ONE"), 404)
    assert api.delete("/tickers/ONE?purge=true").status_code == 204
    problem(api.get("/track-record?tickers=ONE"), 404)
    assert assert_sums_agree(api)["published"] == 32


def test_a_queued_job_does_not_bring_a_removed_ticker_back(start, yahoo):
    api = start(worker=False)
    yahoo.listings = dict.fromkeys(WALKS, Listing(random_walk(20)))
    listed = {"symbols": list(WALKS)}

    async def work_off(ctx, job):
        async with working(ctx):
            await wait_for(ctx, job["id"], 60)

    before = api.post("/tickers", json=listed).json()
    api.upload("ONE", random_walk(20))
    api.delete("/tickers/ONE")
    api.call(work_off, before)
    assert [one["ticker"] for one in api.read("/tickers")["tickers"]] == ["TWO"]
    assert "stays removed" in api.read(f"/jobs/{before['id']}")["result"]["tickers"][0]["error"]
    api.call(work_off, api.post("/tickers", json=listed).json())
    assert len(api.read("/tickers")["tickers"]) == 2


def test_training_needs_the_200_bars_that_it_says(lite):
    bars = random_walk(200)
    for count in (100, 199):
        lite.upload("ACME", bars[:count])
        assert "200 in all" in lite.job("/models")["error"]
    lite.upload("ACME", bars)
    lite.result("/models")
