import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from app.db.tables import jobs
from app.services.nightly import latest_due_night, queue_due_night
from app.settings import Settings
from app.worker.schedule import keeping_schedule
from tests.generated import random_walk, scaled
from tests.standins.yahoo import Listing


def evening_of(day):
    """Just after 20:30 in New York, in summer."""
    return datetime.fromisoformat(f"{day}T20:31-04:00")


def run_night(day, *servers):
    async def tick(ctx):
        async with keeping_schedule(ctx):
            await asyncio.gather(queue_due_night(ctx), queue_due_night(ctx))

    for server in servers:
        server.now = evening_of(day)
    for server in servers:
        server.call(tick)
    servers[0].settle()
    return servers[0].read("/jobs", kind="nightly")["jobs"]


@pytest.mark.parametrize("clock", ["01:30", "02:30", "20:30", "00:00"])
@pytest.mark.parametrize(
    "start", [datetime(2024, 3, 8, 12, tzinfo=UTC), datetime(2024, 11, 1, 12, tzinfo=UTC)]
)
def test_daylight_saving_neither_doubles_nor_drops_a_night(clock, start):
    settings = Settings(_env_file=None, refresh_at=clock)
    nights = [latest_due_night(settings, start + timedelta(minutes=m)) for m in range(0, 5760, 5)]
    assert nights == sorted(nights)
    assert sorted(set(nights)) == [nights[0] + timedelta(days) for days in range(5)]


def test_two_workers_share_a_night_with_a_split_a_rate_limit_and_a_delisting(
    start, database_url, yahoo
):
    one, other = start(database_url), start(database_url)
    bars = {symbol: random_walk(600, seed) for seed, symbol in enumerate(["GONE", "SLOW", "SPLIT"])}
    yahoo.listings = {symbol: Listing(bars[symbol][:-1]) for symbol in bars}
    yahoo.listings["SPLIT"] = Listing(scaled(bars["SPLIT"][:-1], 4))
    one.result("/tickers", {"symbols": list(bars)})
    one.upload("FILE", random_walk(100))
    one.settle()
    trainings = len(one.read("/jobs", kind="train")["jobs"])

    yahoo.listings = {
        "SLOW": Listing(bars["SLOW"]),
        "SPLIT": Listing(bars["SPLIT"], splits={"2024-06-28": 4}),
    }
    yahoo.faults["SLOW"] = [(429, b"Too Many Requests")] * 3
    (night,) = run_night("2024-06-28", one, other)

    states = [(outcome["ticker"], outcome["state"]) for outcome in night["result"]["tickers"]]
    assert states == [("GONE", "failed"), ("SLOW", "succeeded"), ("SPLIT", "succeeded")]
    assert len(one.read("/jobs", kind="train")["jobs"]) == trainings + 1
    assert other.closes("SPLIT") == bars["SPLIT"].close.tolist()
    assert other.closes("GONE") == bars["GONE"].close[:-1].tolist()
    for forecast in other.read("/forecast", tickers="SLOW,SPLIT", model="lstm")["forecasts"]:
        assert (forecast["as_of"], forecast["model_id"]) == (
            "2024-06-28",
            night["result"]["trained"]["id"],
        )
    news = [(item["ticker"], item["kind"]) for item in other.read("/briefing")["items"]]
    assert news[0] == ("GONE", "failed")
    assert ("SPLIT", "split") in news
    assert other.read("/health")["last_night"] == "2024-06-28"


def test_missed_nights_are_caught_up_once(lite):
    lite.upload("ACME", random_walk(20))
    run_night("2024-06-28", lite)
    run_night("2024-07-05", lite)
    nights = [job["result"]["night"] for job in run_night("2024-07-05", lite)]
    assert nights == ["2024-07-05", "2024-06-28"]


def test_published_forecasts_stay_as_written_and_are_graded_across_a_split(api, yahoo):
    bars = random_walk(600)
    yahoo.listings["ACME"] = Listing(scaled(bars[:-5], 10))
    api.result("/tickers/ACME/refresh")
    run_night("2024-06-21", api)
    run_night("2024-06-22", api)
    written = api.read("/track-record/rows")["rows"]
    assert [(row["horizon"], row["live"]) for row in written] == [(h, True) for h in (1, 5, 10, 20)]
    assert written[2]["lo80"] == pytest.approx(
        api.read("/tickers/ACME/forecast")["points"][-1]["lo80"]
    )

    yahoo.listings["ACME"] = Listing(bars, splits={"2024-06-26": 10})
    run_night("2024-06-28", api)
    graded = api.read("/track-record/rows", end="2024-06-21")["rows"]
    assert [row | {"actual": None} for row in graded] == written
    assert [row["actual"] for row in graded] == pytest.approx(
        [*10 * bars.close[[-5, -1]], None, None]
    )
    record = api.read("/track-record")
    assert (record["published"], record["graded"], record["pending"]) == (8, 2, 6)
    next_day = record["horizons"][0]
    assert next_day["cover95"] == (graded[0]["lo95"] <= graded[0]["actual"] <= graded[0]["hi95"])
    assert next_day["cover80_high"] - next_day["cover80_low"] > 0.5


def test_a_forecast_published_after_its_first_close_never_counts(lite):
    bars = random_walk(100)
    lite.upload("ACME", bars[:-1])
    lite.post("/simulations", json={"symbol": "SIM-A", "days": 100})
    run_night("2024-06-28", lite)
    lite.upload("ACME", bars)
    run_night("2024-06-29", lite)
    record = lite.read("/track-record")
    assert (record["published"], record["late"], record["graded"]) == (8, 4, 0)


def test_a_night_prunes_old_jobs(lite):
    lite.upload("ACME", random_walk(20))
    old = lite.job("/tickers/NOPE/refresh")["id"]
    long_ago = update(jobs).filter_by(id=old).values(ended_at=datetime(2020, 1, 1, tzinfo=UTC))
    lite.call(lambda ctx: ctx.db.execute(long_ago))
    recent = lite.job("/tickers/NOPE/refresh")["id"]
    run_night("2024-06-28", lite)
    assert [job["id"] for job in lite.read("/jobs", kind="refresh")["jobs"]] == [recent]


def test_a_corrected_or_late_bar_corrects_the_grade(api):
    bars = random_walk(100)
    api.upload("ACME", bars[:-2])
    run_night("2024-06-26", api)
    api.now = evening_of("2024-06-28")
    for arrives, expected in ((bars[-1:], bars.close[-1]), (bars[-2:-1], bars.close[-2])):
        api.upload("ACME", arrives)
        assert api.read("/track-record/rows")["rows"][0]["actual"] == pytest.approx(expected)
    api.upload("ACME", scaled(bars[-2:-1], 1.01), replace=True)
    assert api.read("/track-record/rows")["rows"][0]["actual"] == pytest.approx(1.01 * expected)


def test_a_fault_of_ours_fails_the_night_once_and_keeps_what_it_did(lite, yahoo, monkeypatch):
    monkeypatch.setattr("app.services.forecasting.publishing.choose", None)
    yahoo.listings["ACME"] = Listing(random_walk(100))
    lite.result("/tickers/ACME/refresh")
    (night,) = run_night("2024-06-28", lite)
    assert (night["state"], night["attempts"]) == ("failed", 1)
    assert night["result"]["tickers"][0]["state"] == "succeeded"
