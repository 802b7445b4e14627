"""What a suite is given: the options, and servers that are cleaned up after it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.processes import MIB, SERVER_CORE, BenchError, disk_reads, pinned, run_command
from bench.servers import isso
from bench.servers.base import Server
from bench.servers.remark42 import Remark42
from bench.servers.vetka import Vetka
from tests.support import postgres

_MOST_PASSES = 5
_STRAY_DISK_READS = 1000


@dataclass
class Run:
    work: Path
    database: str
    quick: bool
    remark42: Path | None
    sizes: Mapping[str, int]
    cleanup: ExitStack = field(default_factory=ExitStack)

    def size(self, name: str, full: int, quick: int) -> int:
        """A size or a duration, which `--set NAME=N` overrides."""
        return self.sizes.get(name, quick if self.quick else full)

    def folder(self) -> Path:
        """A new, empty folder. It is on the work folder's disk, since /tmp may not sync its writes."""
        self.work.mkdir(parents=True, exist_ok=True)
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="run-", dir=self.work)))

    def vetka(self, **env: str) -> Vetka:
        """An installation with an empty database of the chosen kind, not yet running."""
        return self._vetka_in(self.folder(), env)

    def kept_vetka(self, name: str, fill: Callable[[Vetka], object]) -> Vetka:
        """An installation that is filled on first use, and kept for as long as the schema stays the same."""
        folder = self.work / "kept" / f"{name}-{self.database}"
        stamp, schema = folder / "schema.txt", self._schema()
        if stamp.exists() and stamp.read_text() == schema:
            _read_into_memory(folder)
            return self._vetka_in(folder, {})
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        vetka = self._vetka_in(folder, {})
        fill(vetka)
        os.sync()  # or the first durable commit would wait for gigabytes to be written
        stamp.write_text(schema)
        return vetka

    def copied_vetka(self, name: str, fill: Callable[[Vetka], object]) -> Vetka:
        """A copy of a kept installation, for work that cannot be undone."""
        with ExitStack() as stopping:
            kept = replace(self, cleanup=stopping).kept_vetka(name, fill).folder
        folder = self.folder()
        run_command(["cp", "--archive", f"{kept}/.", folder])  # with its owner, as PostgreSQL needs
        (folder / "server.log").unlink(missing_ok=True)
        os.sync()
        return self._vetka_in(folder, {})

    def peers(self) -> list[Server]:
        """Isso and, if its binary was given, Remark42: empty and running."""
        peers: list[Server] = [isso.Isso(self.folder(), isso.install(self.work))]
        if self.remark42:
            peers.insert(0, Remark42(self.folder(), self.remark42))
        return [self.cleanup.enter_context(peer.running()) for peer in peers]

    def _vetka_in(self, folder: Path, env: Mapping[str, str]) -> Vetka:
        if self.database == "sqlite":
            return Vetka(folder, None, env)
        if postgres.binaries() is None:
            raise BenchError("PostgreSQL is not installed")
        with pinned(SERVER_CORE):
            cluster = self.cleanup.enter_context(postgres.cluster(folder, durable=True))
        return Vetka(folder, cluster.url("postgres"), env)

    def _schema(self) -> str:
        empty = Vetka(self.folder(), None, {})
        empty.cli("migrate")
        with closing(sqlite3.connect(empty.data_dir / "vetka.db")) as db:
            return repr(db.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall())


def _read_into_memory(folder: Path) -> None:
    """Leaves kept data in the system's file cache, as a site in use has it.

    Linux gives up first what was read only once, so this goes on until a pass no longer needs the disk.
    """
    buffer = bytearray(MIB)
    for _ in range(_MOST_PASSES):
        before = disk_reads()
        for path in filter(Path.is_file, folder.rglob("*")):
            with path.open("rb") as file:
                while file.readinto(buffer):
                    pass
        if disk_reads() - before < _STRAY_DISK_READS:
            return
