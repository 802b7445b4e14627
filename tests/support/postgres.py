"""A throwaway PostgreSQL cluster, from the system's binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

PREFIX = "comments_test"


def binaries():
    """The folder that holds initdb, or None where PostgreSQL is not installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(found).parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, folder, *, durable=False):
        self.folder = Path(folder)
        self.port = free_port()
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c max_connections=200"
        if not durable:
            self._options += " -c fsync=off -c full_page_writes=off"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._numbers = count()
        self._made = set()

    def start(self):
        if not (self.folder / "data").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            if self._user:
                shutil.chown(self.folder, self._user)
            self._run("initdb", "-U", "vetka", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", self._options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def url(self, name):
        return f"postgresql://vetka@127.0.0.1:{self.port}/{name}"

    def create_database(self, template=None):
        """The name of a new database: empty, or a copy of one made here."""
        name = f"{PREFIX}_{os.getpid()}_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}" + (f" TEMPLATE {template}" if template else ""))
        self._made.add(name)
        return name

    def drop_database(self, name):
        self._made.remove(name)  # raises for any that we did not make
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def execute(self, sql):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(sql)

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", "data", *arguments]
        result = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(f"{program} failed: {result.stdout}{result.stderr}")


@contextmanager
def cluster(folder=None, *, durable=False):
    """A running cluster on a free loopback port. Its files are kept only if `folder` is given."""
    with tempfile.TemporaryDirectory(prefix="vetka-postgres-") as temporary:
        running = Cluster(folder or temporary, durable=durable)
        running.start()
        try:
            yield running
        finally:
            running.stop("fast" if folder else "immediate")
