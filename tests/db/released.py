"""Saves a sample database in today's formats, with its answers: python -m tests.db.released NAME"""

import json
import lzma
import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from app.settings import Settings
from tests.service import Service, ok
from tests.showcase import fill, reads
from tests.standins import every_provider_at
from tests.standins.yahoo import YahooStandIn

SAMPLES = Path(__file__).with_name("samples")
_NOT_STORED = ("/health", "/metrics", "/search")
READ_AT = datetime(2024, 6, 30, tzinfo=UTC)


def write_sample(file, yahoo):
    addresses = every_provider_at(yahoo.url)
    url = f"sqlite+aiosqlite:///{file}"
    api = Service(Settings(_env_file=None, database_url=url, offline=False, **addresses))
    try:
        fill(api, yahoo)
        ok(api.post("/simulations", json={"symbol": "SIM-KEPT", "days": 200}))
        api.read("/tickers/BOLT/forecast", model="classic", wait=110)
        api.settle()
        api.now = READ_AT
        asked = [
            str(api.build_request("GET", address, params=query).url.raw_path, "ascii")
            for _, address, query in reads(api)
        ]
        asked += ["/tickers/BOLT/forecast?model=classic", "/tickers/SIM-KEPT/factors"]
        return {path: api.read(path) for path in asked if not path.startswith(_NOT_STORED)}
    finally:
        api.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, YahooStandIn() as yahoo:
        answers = write_sample(f"{folder}/sample.db", yahoo)
        with closing(sqlite3.connect(f"{folder}/sample.db")) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
            connection.execute("VACUUM")
        SAMPLES.mkdir(exist_ok=True)
        database = Path(folder, "sample.db").read_bytes()
    (SAMPLES / f"{sys.argv[1]}.db.xz").write_bytes(lzma.compress(database))
    (SAMPLES / f"{sys.argv[1]}.json.xz").write_bytes(lzma.compress(json.dumps(answers).encode()))
