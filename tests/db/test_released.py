"""Data written by each release opens whole today."""

import json
import lzma
import re

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, text

from app.db.migrate import SCRIPTS
from tests.db.released import READ_AT, SAMPLES
from tests.db.test_storage import on_connection
from tickcone.models.table import FORMAT

NAMES = sorted(path.name.removesuffix(".db.xz") for path in SAMPLES.glob("*.db.xz"))


def load_as_released(sample, mysql_connection):
    """The sample's rows, in MySQL tables of the sample's own schema."""
    engine, tables = create_engine(f"sqlite:///{sample}"), MetaData()
    with engine.connect() as source:
        config = Config(attributes={"connection": mysql_connection})
        config.set_main_option("script_location", str(SCRIPTS))
        command.upgrade(config, source.scalar(text("SELECT version_num FROM alembic_version")))
        tables.reflect(source)
        for table in tables.sorted_tables:
            mysql_connection.execute(table.delete())
            if rows := [row._asdict() for row in source.execute(table.select())]:
                mysql_connection.execute(table.insert(), rows)
    engine.dispose()


# These are worked out from a stored model when asked, and today's recipe has its own centre.
RECOMPUTED = re.compile(r"/forecast\b|/validation\b")


def assert_same_model_serves(then, now, where):
    """Every field but the recomputed figures is equal, and those stay close to what they were."""
    for old, new in zip(then.get("forecasts", [then]), now.get("forecasts", [now]), strict=True):
        figures = ("points", "evidence")
        assert_still_says({k: v for k, v in old.items() if k not in figures}, new, where)
        for before, after in zip(old["points"], new["points"], strict=True):
            width = before["hi80"] - before["lo80"]
            assert after["date"] == before["date"], where
            assert after["hi80"] - after["lo80"] == pytest.approx(width, rel=0.2), where
            assert after["hi80"] == pytest.approx(before["hi80"], abs=0.2 * width), where
        assert new.get("evidence", {}).get("windows") == old.get("evidence", {}).get("windows")


def assert_same_facts(then, now, where):
    """What counts as an unusual move is today's judgement."""
    facts = [
        [item for item in answer["items"] if item["kind"] in ("failed", "split", "stale")]
        for answer in (then, now)
    ]
    assert_still_says(*facts, where)
    assert now["as_of"] == then["as_of"]


def assert_still_says(then, now, where):
    """Later releases may add fields. Other processors round float32 sums differently."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_still_says(value, now[name], f"{where}.{name}")
    elif isinstance(then, list):
        for before, after in zip(then, now, strict=True):
            assert_still_says(before, after, where)
    elif then and where.endswith((".reason", ".report_note")):  # Its remedy is in today's words.
        assert now.startswith(then.partition(". ")[0]), where
    else:
        assert now == (
            pytest.approx(then, rel=1e-4, abs=1e-7) if isinstance(then, float) else then
        ), where


@pytest.mark.parametrize("name", NAMES or ["a missing sample"])
def test_a_released_database_gives_the_answers_that_it_gave(start, database_url, tmp_path, name):
    sample = tmp_path / "tickcone.db"
    sample.write_bytes(lzma.decompress((SAMPLES / f"{name}.db.xz").read_bytes()))
    if database_url.startswith("mysql"):
        on_connection(database_url, lambda connection: load_as_released(sample, connection))
    api = start(database_url, worker=False)
    api.now = READ_AT
    older_recipe = api.sql("SELECT MAX(format) FROM models")[0][0] < FORMAT
    for path, then in json.loads(
        lzma.decompress((SAMPLES / f"{name}.json.xz").read_bytes())
    ).items():
        check = (
            assert_same_model_serves
            if older_recipe and RECOMPUTED.search(path)
            else assert_still_says
        )
        check = assert_same_facts if path == "/briefing" else check
        if path.endswith("/factors"):
            del then["reasons"]  # They name today's sources. `unavailable` has their factors.
        check(then, api.read(path), path)
