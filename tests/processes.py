"""The installed command, run as users run it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.mysql_server import free_port
from tests.service import until
from tests.standins import every_provider_at

BIN = Path(sys.executable).parent


def environment(database_url, yahoo=None, **settings):
    """Offline, unless a stand-in takes the place of every provider."""
    chosen = {"database_url": database_url, "offline": yahoo is None, **settings}
    if yahoo:
        chosen = every_provider_at(yahoo.url) | chosen
        chosen = {"yahoo_pause": 0, "yahoo_backoff": 0.01} | chosen
    own = {f"TICKCONE_{name.upper()}": str(value) for name, value in chosen.items()}
    return os.environ | own | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def tickcone(*arguments, env, cwd=None):
    command = [BIN / "tickcone", *map(str, arguments)]
    return subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, timeout=600)


def launch(*arguments, env, log, program=BIN / "tickcone"):
    with Path(log).open("a") as output:
        command = [program, *map(str, arguments)]
        return subprocess.Popen(
            command, env=env, cwd=Path(log).parent, stdout=output, stderr=output
        )


def answers(client, path="/health"):
    try:
        return client.get(path).is_success
    except httpx.TransportError:
        return False


def local_client(port):
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=700, trust_env=False)


@contextmanager
def stopped_at_the_end(process):
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


@contextmanager
def serving(*options, env, log, program=BIN / "tickcone"):
    """A client of `tickcone serve`, with the process as its `process`."""
    port = free_port()
    process = launch("serve", "--port", port, *options, env=env, log=log, program=program)
    with stopped_at_the_end(process), local_client(port) as client:
        until(lambda: process.poll() is not None or answers(client))
        assert process.poll() is None, Path(log).read_text()
        client.process = process
        yield client
