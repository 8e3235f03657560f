"""Backups exist whole or not at all, files are private, and errors name their cause."""

import asyncio
import lzma
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from sqlalchemy import event

from app.db import copy
from app.db.engines import parse_url
from app.db.migrate import migrate
from app.services.keys import digest, generate_key
from tests.db.released import SAMPLES
from tests.generated import as_csv, random_walk
from tests.mysql_server import PASSWORD
from tests.processes import BIN, environment, tickcone
from tests.service import problem, until
from tickcone.errors import Conflict, TickconeError


def copied(source, target, progress=lambda *_: None):
    return asyncio.run(copy.copy_database(parse_url(source), parse_url(target), progress))


def test_a_backup_that_fails_leaves_no_file_and_one_that_ends_is_private(
    start, sqlite_url, tmp_path
):
    api = start(worker=False)
    for symbol in "ABCD":
        api.upload(symbol, random_walk(8000))
    folder, env = tmp_path / "backups", environment(sqlite_url)
    command = [BIN / "tickcone", "copy-database", f"sqlite:///{folder}/backup.db"]

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    full = subprocess.run(command, env=env, preexec_fn=small_disk, capture_output=True, text=True)
    assert (full.returncode, full.stdout, [*folder.iterdir()]) == (1, "", [])
    assert "full" in full.stderr

    def in_the_background():
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    stopped = subprocess.Popen(command, env=env, preexec_fn=in_the_background)
    until(lambda: [*folder.iterdir()])
    stopped.send_signal(signal.SIGTERM)
    assert (stopped.wait() != 0, [*folder.iterdir()]) == (True, [])

    assert "generates a key" in tickcone(*command[1:], env=env).stdout
    assert [*folder.iterdir()] == [folder / "backup.db"]
    files = [folder / "backup.db", *tmp_path.glob("tickcone.db*")]
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 4
    assert len(start(command[2], worker=False).closes("D")) == 8000


def test_a_failed_copy_into_mysql_passes_for_no_database_and_can_be_repeated(
    start, sqlite_url, mysql
):
    start(worker=False).upload("ACME", random_walk(5))
    target = mysql.new_database()
    with pytest.raises(ZeroDivisionError):
        copied(sqlite_url, target, lambda *_: 1 / 0)
    with pytest.raises(Conflict, match="copy that failed"):
        asyncio.run(migrate(parse_url(target)))
    copied(sqlite_url, target)
    assert len(start(target, worker=False).closes("ACME")) == 5


def test_a_backup_that_is_in_the_way_still_opens_in_the_release_that_made_it(sqlite_url, tmp_path):
    backup = tmp_path / "backup.db"
    backup.write_bytes(lzma.decompress((SAMPLES / "0.1.0.db.xz").read_bytes()))
    asyncio.run(migrate(parse_url(sqlite_url)))
    with pytest.raises(Conflict, match="already holds"):
        copied(sqlite_url, f"sqlite:///{backup}")
    with closing(sqlite3.connect(backup)) as kept:
        assert kept.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


def test_a_copy_says_whose_key_it_takes(start, sqlite_url, tmp_path):
    def with_key(server):
        return digest(server.call(lambda ctx: generate_key(ctx, replace=True)))

    source, url = start(worker=False), f"sqlite:///{tmp_path}/target.db"
    target = start(url, worker=False)
    own = with_key(target)
    assert copied(sqlite_url, url) == "target"
    assert target.sql("SELECT key_digest FROM state") == [(own,)]
    theirs = with_key(source)
    assert copied(sqlite_url, url) == "source"
    assert target.sql("SELECT key_digest FROM state") == [(theirs,)]


def test_a_database_that_cannot_be_opened_says_why(mysql, tmp_path):
    url = mysql.new_database()
    (tmp_path / "text").write_text("Date,Close\n" * 50)
    for address, cause in {
        url.replace(PASSWORD, "wrong"): "the password",
        url + "x": "no such database",
        url + "?sslmode=require": "options",
        url + "?connect_timeout=soon": "options",
        "mysql://me@127.0.0.1:1/x": "host and port",
        "mysql://me@127.0.0.1:99999/x": "must look like",
        "mysql://me@a..b/x": "must look like",
        "sqlite://folder/file.db": "must look like",
        f"sqlite:///{tmp_path}": "can't be opened",
        f"sqlite:///{tmp_path}/text": "no SQLite database",
        f"sqlite:///{tmp_path}/text/file.db": "can't be",
    }.items():
        with pytest.raises(TickconeError, match=cause) as raised:
            asyncio.run(migrate(parse_url(address)))
        assert "shortly" not in str(raised.value)


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")]
)
def test_health_fails_while_writes_do(start, pragma, cause):
    api, file = start(worker=False), as_csv(random_walk(2000))
    writer = api.ctx.db._writer

    def restrict(connection, _record):
        connection.cursor().execute(f"PRAGMA {pragma}")

    event.listen(writer.sync_engine, "connect", restrict)
    refusal = api.post("/tickers/ACME/prices", content=file)
    assert cause in problem(refusal, 503)
    assert "retry-after" not in refusal.headers
    assert cause in problem(api.get("/health"), 503)
    assert api.read("/tickers") == {"tickers": []}
    event.remove(writer.sync_engine, "connect", restrict)
    api.call(lambda _: writer.dispose())
    assert api.read("/health")["status"] == "ok"
    assert api.sql("SELECT ticker FROM staged_series") == []


def test_in_compose_a_backup_lands_in_a_volume_and_the_key_is_read_once_it_is_printed():
    root = Path(__file__).parents[2]
    api = yaml.safe_load((root / "docker-compose.yml").read_text())["services"]["api"]
    working_folder = (root / "Dockerfile").read_text().rsplit("WORKDIR ", 1)[1].split()[0]
    assert f"data:{working_folder}" in api["volumes"]
    # The key is printed before /health answers, and --wait waits for that.
    assert "/health" in str(api["healthcheck"])
    assert "--wait\ndocker compose logs api" in (root / "docs/deployment.md").read_text()
