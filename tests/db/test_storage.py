import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from app.db.copy import copy_database
from app.db.engines import connect, parse_url
from app.db.migrate import migrate
from app.db.tables import metadata
from tests.generated import random_walk
from tickcone.errors import Conflict


def on_connection(url, operation):
    async def run():
        engine = connect(parse_url(url), isolation=None, read_timeout=None)
        try:
            async with engine.begin() as connection:
                return await connection.run_sync(operation)
        finally:
            await engine.dispose()

    return asyncio.run(run())


def test_tables_and_migrations_agree(database_url):
    asyncio.run(migrate(parse_url(database_url)))
    assert (
        on_connection(
            database_url, lambda c: compare_metadata(MigrationContext.configure(c), metadata)
        )
        == []
    )
    columns = on_connection(
        database_url, lambda c: list(c.execute(text("SELECT * FROM stocks")).keys())
    )
    assert " ".join(columns) == "ticker date open_price high_price low_price close_price volume"


def test_a_first_migration_that_was_cut_short_is_finished(mysql):
    url = mysql.new_database()
    on_connection(url, lambda c: metadata.create_all(c, metadata.sorted_tables[:5]))
    asyncio.run(migrate(parse_url(url)))
    assert on_connection(url, lambda c: c.scalar(text("SELECT COUNT(*) FROM state"))) == 1


def test_a_later_migration_that_was_cut_short_is_finished(mysql):
    url = mysql.new_database()
    asyncio.run(migrate(parse_url(url)))
    for step in (
        "ALTER TABLE tickers DROP zone",
        "UPDATE alembic_version SET version_num = '0001'",
    ):
        on_connection(url, lambda c, step=step: c.execute(text(step)))
    asyncio.run(migrate(parse_url(url)))
    assert on_connection(url, lambda c: c.scalar(text("SELECT COUNT(zone) FROM tickers"))) == 0


def test_a_database_from_a_later_release_is_left_alone(sqlite_url):
    asyncio.run(migrate(parse_url(sqlite_url)))
    on_connection(
        sqlite_url, lambda c: c.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    )
    with pytest.raises(Conflict, match="newer"):
        asyncio.run(migrate(parse_url(sqlite_url)))


def test_a_copy_to_mysql_and_back_answers_alike(start, sqlite_url, mysql, tmp_path):
    def answers(api):
        paths = ("/tickers", "/tickers/ACME/prices", "/forecast", "/models/1", "/jobs")
        return [api.read(path) for path in (*paths, "/tickers/ACME/reports")]

    def copy(source, target):
        asyncio.run(copy_database(parse_url(source), parse_url(target), lambda *_: None))

    api = start()
    api.upload("ACME", random_walk(600))
    assert api.post("/reports", content="ACME,2024-07-25,after_close").is_success
    api.settle()
    mysql_url, backup_url = mysql.new_database(), f"sqlite+aiosqlite:///{tmp_path}/backup.db"
    for source, target in ((sqlite_url, mysql_url), (mysql_url, backup_url)):
        copy(source, target)
        assert answers(start(target, worker=False)) == answers(api)
    with pytest.raises(Conflict, match="empty"):
        copy(sqlite_url, mysql_url)
