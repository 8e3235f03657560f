"""A database as a long-running server leaves it on the evening before the measured night.

The real server adds the originals and runs their earlier nights. SQL then repeats every row that
it wrote for them, which takes minutes for 45 million bars where downloads would take an hour.
"""

import asyncio
import shutil

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import create_async_engine

from app.db.copy import copy_database
from app.db.engines import parse_url
from app.db.record_blocks import ALL_TICKERS, HORIZONS, pack_block, unpack_block
from app.db.tables import Symbol, holdings, messages, metadata, record_sums
from app.settings import Settings
from benchmarks.bench import scratch_database
from benchmarks.night_market import FALLING, after_the_close
from tests.faults.workload import queue_night
from tests.service import Service, ok, until
from tests.standins import every_provider_at
from tests.standins.receivers import Webhook
from tests.standins.yahoo import YahooStandIn

PORTFOLIOS = {"falling": FALLING, "small": 10, "medium": 20, "large": 35, "all": 50}
_COPIES = sa.Table(
    "copies",
    sa.MetaData(),
    sa.Column("original", Symbol),
    sa.Column("name", Symbol),
    mysql_collate="utf8mb4_bin",
)


def fill(url, market, keep):
    """The folder `keep` has the SQLite files of earlier calls, which serve until the next close."""

    def kept(tickers, make):
        file = keep / f"{tickers}x{len(market.days)}-{market.days[-1]}.db"
        if not file.exists():
            with scratch_database("sqlite") as (_, scratch):
                make(scratch)
                shutil.move(parse_url(scratch).database, file.with_suffix(".partial")).replace(file)
        return file

    def multiply(target):
        originals = kept(len(market.originals), lambda url: _serve_originals(url, market))
        _copy(originals, target)
        asyncio.run(_on_a_connection(target, _repeat_originals, market))

    if url.startswith("sqlite"):
        _copy(kept(len(market.original_of), multiply), url)
    else:
        multiply(url)


def _copy(file, url):
    if url.startswith("sqlite"):
        shutil.copyfile(file, parse_url(url).database)
    else:
        source = parse_url(f"sqlite:///{file}")
        asyncio.run(copy_database(source, parse_url(url), lambda *_: None))


def _serve_originals(url, market):
    with YahooStandIn() as yahoo, Webhook() as webhook:
        chosen = {"offline": False, "yahoo_pause": 0, "notify": webhook.address}
        chosen |= every_provider_at(yahoo.url)
        service = Service(Settings(_env_file=None, database_url=url, **chosen))
        try:
            _run_earlier_nights(service, url, market, yahoo)
            _set_alerts(service, market)
            ok(service.post("/messages/briefing"))
            until(lambda: any("briefing" in message["title"] for message in webhook.received))
            service.settle()
        finally:
            service.stop()


def _run_earlier_nights(service, url, market, yahoo):
    """Those whose forecasts come due on the newest day."""
    for days_ago in sorted(HORIZONS, reverse=True):
        service.now = after_the_close(market.days[-1 - days_ago], 4.5).to_pydatetime()
        market.show(yahoo, days_ago)
        if days_ago == max(HORIZONS):
            _succeed(
                service, ok(service.post("/tickers", json={"symbols": market.originals}))["id"]
            )
            for name, size in PORTFOLIOS.items():
                held = [{"ticker": one, "quantity": 100} for one in market.originals[:size]]
                ok(service.put(f"/portfolios/{name}", json={"holdings": held}))
        _succeed(service, queue_night(url, max(HORIZONS) - days_ago))


def _succeed(service, job_id):
    job = until(lambda: (one := service.read(f"/jobs/{job_id}", wait=60))["ended_at"] and one, 3600)
    assert job["state"] == "succeeded", job["error"]


def _set_alerts(service, market):
    """One ticker in five has some. Those with a note must fire on the measured night."""
    due = {"note": "due"}
    alerts = [
        {"ticker": "T0", "below": 0.95 * service.closes("T0")[-1], **due},
        {"ticker": "T0", "band": 95, **due},
        {"ticker": market.reports_sooner, "report_within": 14, **due},
    ]
    for symbol in market.originals[5::5]:
        alerts += [{"ticker": symbol, "above": 1000}, {"ticker": symbol, "band": 95}]
    for name in PORTFOLIOS:
        limit = 1.05 * service.read(f"/portfolios/{name}/risk")["var95"]
        alerts.append({"portfolio": name, "var_above": limit} | (due if name == "falling" else {}))
    for alert in alerts:
        ok(service.post("/alerts", json=alert))


async def _on_a_connection(url, work, *arguments):
    engine = create_async_engine(url, poolclass=sa.NullPool)
    async with engine.connect() as connection:
        await connection.run_sync(work, *arguments)


def _repeat_originals(db, market):
    _COPIES.create(db)
    pairs = [(its, one) for one, its in sorted(market.original_of.items()) if one != its]
    for first in range(0, len(pairs), 50):
        db.execute(_COPIES.delete())
        db.execute(_COPIES.insert().values(pairs[first : first + 50]))
        for table in metadata.sorted_tables:
            if "ticker" in table.c and table not in (holdings, messages):
                db.execute(_repeating(table))
        db.commit()
    _COPIES.drop(db)
    _sum_the_record(db)
    db.commit()


def _repeating(table):
    names = [column.name for column in table.c if column.name not in ("id", "ticker")]
    rows = sa.select(_COPIES.c.name, *(table.c[name] for name in names))
    return table.insert().from_select(
        ["ticker", *names], rows.where(table.c.ticker == _COPIES.c.original)
    )


def _sum_the_record(db):
    totals = {}
    for row in db.execute(sa.select(record_sums).where(record_sums.c.ticker != ALL_TICKERS)):
        totals[row.block] = totals.get(row.block, 0) + unpack_block(row.arrays)
    for block, sums in totals.items():
        of_all = record_sums.update().filter_by(ticker=ALL_TICKERS, block=block)
        db.execute(of_all.values(arrays=pack_block(ALL_TICKERS, sums)))
