"""A real MySQL server in a temporary folder, with a password account."""

import asyncio
import os
import shutil
import socket
import subprocess
import time
from itertools import count
from pathlib import Path

import asyncmy

TOOLS_PATH = os.pathsep.join([str(Path(__file__).parents[1] / ".tools/bin"), os.environ["PATH"]])
MYSQLD = shutil.which("mysqld", path=TOOLS_PATH)
PASSWORD = "test-password"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class MySql:
    def __init__(self, folder, *, durable=False):
        self.port = free_port()
        self._names = count()
        self._socket = str(folder / "s")
        self._command = [MYSQLD, "--no-defaults", f"--datadir={folder / 'data'}"]
        self._command += [f"--log-error={folder / 'log'}"]
        if os.geteuid() == 0:
            self._command += ["--user=root"]
        self._options = ["--bind-address=127.0.0.1", f"--port={self.port}", "--mysqlx=OFF"]
        self._options += [f"--socket={self._socket}", "--performance-schema=OFF"]
        if not durable:
            self._options += ["--skip-log-bin", "--innodb-flush-log-at-trx-commit=2"]

    def __enter__(self):
        subprocess.run([*self._command, "--initialize-insecure"], check=True)
        self.start()
        self.run(f"CREATE USER tester IDENTIFIED BY '{PASSWORD}'", "GRANT ALL ON *.* TO tester")
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.process = subprocess.Popen([*self._command, *self._options])
        deadline = time.monotonic() + 120
        while True:
            try:
                return self.run("SELECT 1")
            except asyncmy.errors.OperationalError:
                if time.monotonic() > deadline or self.process.poll() is not None:
                    raise
                time.sleep(0.1)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def new_database(self):
        name = f"tickcone{next(self._names)}"
        self.run(f"CREATE DATABASE {name}")
        return f"mysql+asyncmy://tester:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def run(self, *statements):
        async def execute():
            async with (
                asyncmy.connect(unix_socket=self._socket, user="root") as connection,
                connection.cursor() as cursor,
            ):
                for statement in statements:
                    await cursor.execute(statement)

        asyncio.run(execute())
