"""What a suite is given: the options, and servers that are cleaned up after it."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from bench.processes import BenchError
from bench.servers import isso
from bench.servers.base import Server
from bench.servers.remark42 import Remark42
from bench.servers.vetka import Vetka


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
        if self.database == "postgresql":
            raise BenchError("PostgreSQL is not supported yet")
        return Vetka(self.folder(), None, env)

    def peers(self) -> list[Server]:
        """Isso and, if its binary was given, Remark42: empty and running."""
        peers: list[Server] = [isso.Isso(self.folder(), isso.install(self.work))]
        if self.remark42:
            peers.insert(0, Remark42(self.folder(), self.remark42))
        return [self.cleanup.enter_context(peer.running()) for peer in peers]
