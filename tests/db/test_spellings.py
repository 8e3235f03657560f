"""A release stored symbols as they were typed, so one ticker may be there under two."""

import json
import lzma
import sqlite3
from contextlib import closing

from tests.db.released import READ_AT, SAMPLES
from tests.db.test_released import assert_same_model_serves, assert_still_says, load_as_released
from tests.db.test_storage import on_connection

THEN = {"ACME": "ACME.B", "CORN": "BOLT.US"}
NOW = {"ACME": "ACME-B", "CORN": "OLD-BOLT"}


def respelled(text, names, quote):
    for symbol, name in names.items():
        text = text.replace(f"{quote}{symbol}{quote}", f"{quote}{name}{quote}")
    return text


def test_old_spellings_stay_whole_and_reachable(start, database_url, tmp_path):
    released, sample = tmp_path / "released.db", tmp_path / "tickcone.db"
    released.write_bytes(lzma.decompress((SAMPLES / "0.1.0.db.xz").read_bytes()))
    with closing(sqlite3.connect(released)) as source, closing(sqlite3.connect(sample)) as target:
        target.executescript(
            respelled(respelled("\n".join(source.iterdump()), THEN, "'"), THEN, '"')
        )
        bars = dict(source.execute("SELECT ticker, COUNT(*) FROM stocks GROUP BY ticker"))
    if database_url.startswith("mysql"):
        on_connection(database_url, lambda connection: load_as_released(sample, connection))
    api = start(database_url, worker=False)
    api.now = READ_AT
    text = lzma.decompress((SAMPLES / "0.1.0.json.xz").read_bytes()).decode()
    answers = json.loads(respelled(text, NOW, '"'))

    for symbol, count in bars.items():
        assert len(api.closes(NOW.get(symbol, symbol))) == count
    whole = ["/tickers", "/track-record", "/track-record/rows", "/models", "/backtests/1/rows"]
    for path in [*whole, "/backtests/1", "/tickers/ACME/prices", "/tickers/ACME/actions"]:
        assert_still_says(answers[path], api.read(path.replace("ACME", "ACME.B")), path)
    assert_same_model_serves(answers["/forecast"], api.read("/forecast"), "/forecast")
