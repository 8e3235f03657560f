import os

# Before anything loads NumPy or reads settings. No test may reach a real provider or database.
for name in [name for name in os.environ if name.startswith("TICKCONE_")]:
    if name != "TICKCONE_TEST_DATA":
        del os.environ[name]
os.environ["TICKCONE_OFFLINE"] = "true"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import logging
import multiprocessing
import shutil
import tempfile
from pathlib import Path

import hypothesis
import pytest

from app.logs import configure_logs
from app.services.compute import processes
from tests.mysql_server import MYSQLD, MySql
from tests.standins import every_provider_at

configure_logs(logging.WARNING)
pytest.register_assert_rewrite("tests.service")

# Hundreds of in-process servers would each import NumPy and arch anew in their compute processes.
# The tests that run the installed command start those as users do.
if "forkserver" in multiprocessing.get_all_start_methods():
    processes.START_METHOD = "forkserver"
    multiprocessing.set_forkserver_preload(["app.child", "tickcone.portfolio.backtest", "arch"])

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis.settings.load_profile("seeded")


def pytest_collection_finish():
    """As the command does. The collector would otherwise take a seventh of the run."""
    gc.freeze()
    gc.set_threshold(50_000)


def require(program, reason):
    """Skips without the program, except in CI, which must run everything."""
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def mysql():
    require(MYSQLD, "MySQL 8.4 is not installed: put mysqld on the PATH")
    folder = Path(tempfile.mkdtemp())  # pytest's own paths are too long for a socket.
    with MySql(folder) as server:
        yield server
    shutil.rmtree(folder)


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite+aiosqlite:///{tmp_path}/tickcone.db"


@pytest.fixture(params=["sqlite", "mysql"])
def database_url(request, sqlite_url):
    if request.param == "sqlite":
        return sqlite_url
    return request.getfixturevalue("mysql").new_database()


@pytest.fixture
def yahoo():
    from tests.standins.yahoo import YahooStandIn

    with YahooStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def start(yahoo, sqlite_url):
    """Starts servers, on SQLite unless told otherwise. Every provider's address is a stand-in."""
    from app.settings import Settings
    from tests.service import Service

    started = []

    def start_one(database_url=sqlite_url, *, worker=True, **settings):
        addresses = every_provider_at(yahoo.url)
        defaults = {**addresses, "offline": False, "yahoo_pause": 0, "yahoo_backoff": 0.01}
        chosen = Settings(_env_file=None, database_url=database_url, **defaults | settings)
        started.append(Service(chosen, worker=worker))
        return started[-1]

    yield start_one
    for service in started:
        service.stop()


@pytest.fixture
def api(start, database_url):
    """A server on each kind of database."""
    return start(database_url)


@pytest.fixture
def lite(start):
    """A server on SQLite alone, for behaviour that the database has no part in."""
    return start()
