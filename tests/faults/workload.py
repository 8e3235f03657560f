"""Clients that keep writing while processes die, and remember what was acknowledged."""

import asyncio
from datetime import date, timedelta

import httpx
import numpy as np
from sqlalchemy import text

from app.db.faults import DatabaseAway
from app.services.context import open_context
from app.services.jobs.queue import enqueue
from app.settings import Settings
from tests.generated import as_csv, long_file, random_walk, scaled
from tests.standins.yahoo import Listing

CHUNK = 100
FIRST_BARS = 600
TOGETHER = [f"MANY{n}" for n in range(6)]


def with_context(database_url, operation):
    async def run():
        async with open_context(Settings(_env_file=None, database_url=database_url)) as ctx:
            return await operation(ctx)

    return asyncio.run(run())


def queue_night(database_url, number):
    """A nightly job now, for a server whose clock can't be moved."""

    async def queue(ctx):
        async with ctx.db.write() as tx:
            night = date(2000, 1, 1) + timedelta(number)
            return await enqueue(tx, "nightly", {"night": night.isoformat()})

    return with_context(database_url, queue)


class Workload:
    def __init__(self, client, yahoo, database_url, seed):
        self.client, self.yahoo = client, yahoo
        self.database_url = database_url
        self.rng = np.random.default_rng(seed)
        self.files = {}  # symbol: all the bars that it will ever get
        self.acknowledged = {}  # symbol: how many of them are promised to be stored
        self.feeds = {f"FEED{n}": random_walk(3000, 100 + n) for n in range(3)}
        self.revealed = FIRST_BARS
        self.jobs = set()
        self.unanswered = 0
        self.nights = 0
        self.crashes = []
        self.advance_feeds()

    def step(self):
        actions = [self.upload, self.upload_many, self.refresh, self.train, self.night]
        try:
            actions[self.rng.choice(5, p=[0.35, 0.15, 0.4, 0.04, 0.06])]()
        except (httpx.TransportError, DatabaseAway):
            self.unanswered += 1

    def upload(self):
        """Whole chunks, so that any other count of bars is a half-written import."""
        full = [symbol for symbol, count in self.acknowledged.items() if count >= 3000]
        full = [symbol for symbol in full if symbol not in TOGETHER]
        symbol = f"FILE{len(full)}"
        bars = self.files.setdefault(symbol, random_walk(3000, len(full)))
        have = self.acknowledged.get(symbol, 0)
        if self._post(f"/tickers/{symbol}/prices", content=as_csv(bars[have : have + CHUNK])):
            self.acknowledged[symbol] = have + CHUNK

    def upload_many(self):
        """A staged import, which must give all of its tickers their chunk or none."""
        if (have := self.acknowledged.get(TOGETHER[0], 0)) >= 9000:
            return
        for seed, symbol in enumerate(TOGETHER):
            if symbol not in self.files:
                self.files[symbol] = random_walk(9000, 200 + seed, volatility=0.005)
        chunks = {symbol: self.files[symbol][have : have + CHUNK] for symbol in TOGETHER}
        if self._post("/prices", content=long_file(chunks)):
            self.acknowledged |= dict.fromkeys(TOGETHER, have + CHUNK)

    def refresh(self):
        self.advance_feeds()
        self._submit(f"/tickers/{self.rng.choice(list(self.feeds))}/refresh")

    def train(self):
        self._submit("/models")

    def night(self):
        self.nights += 1
        self.jobs.add(queue_night(self.database_url, self.nights))

    def advance_feeds(self):
        """Another day, and every 25th a 2:1 split, which rescales the whole history."""
        self.revealed = min(self.revealed + 1, 3000)
        for symbol, bars in self.feeds.items():
            days = bars.date[FIRST_BARS + 25 : self.revealed : 25]
            shown = scaled(bars[: self.revealed], 2.0 ** -len(days))
            self.yahoo.listings[symbol] = Listing(shown, splits=dict.fromkeys(days, 2))

    def sql(self, query):
        return [
            tuple(row)
            for row in with_context(self.database_url, lambda ctx: ctx.db.rows(text(query)))
        ]

    def _submit(self, path):
        if response := self._post(path):
            self.jobs.add(response.json()["id"])

    def _post(self, path, **options):
        response = self.client.post(path, **options)
        if response.status_code == 503:
            self.unanswered += 1
        elif response.is_error and "no prices to train" not in response.text:
            self.crashes.append(response.text)
        return response if response.is_success else None
