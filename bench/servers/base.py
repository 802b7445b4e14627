"""What every measured server has in common."""

import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from bench.client import HOST, Answer, Client, Request
from bench.processes import SERVER_CORE, BenchError, cpu_seconds, pinned, resident_mib
from bench.threads import Thread
from tests.support.postgres import free_port


def address(visitor: int) -> str:
    """A network of its own for each visitor, from the range that is reserved for documentation."""
    return f"2001:db8:0:{visitor % 0x10000:x}::1"


def count_nodes(nodes: list[dict[str, Any]], replies: str) -> int:
    return sum(1 + count_nodes(node.get(replies) or [], replies) for node in nodes)


class Server(ABC):
    """A server on loopback and on one core, with its files and its log in `folder`."""

    name: str
    pid: int

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self._client = Client(self.port)

    @abstractmethod
    def command(self) -> Sequence[str | Path]: ...

    @abstractmethod
    def environment(self) -> Mapping[str, str]: ...

    @abstractmethod
    def load(self, threads: Sequence[Thread]) -> object:
        """Fills the database."""

    @abstractmethod
    def page(self, thread: Thread, visitor: int = 0) -> Request:
        """A request for the oldest 30 roots and their replies."""

    @abstractmethod
    def nodes(self, page: Answer) -> int:
        """How many comments a page holds."""

    @abstractmethod
    def post(self, thread: Thread, text: str, visitor: int = 0) -> Request:
        """A request that publishes a root comment."""

    @abstractmethod
    def published(self, thread: Thread) -> int:
        """How many public comments the thread has now."""

    def send(self, request: Request) -> Answer:
        return self._client.send(request)

    def memory_mib(self, *, peak: bool = True) -> float:
        return resident_mib(self.pid, peak=peak)

    @contextmanager
    def running(self) -> Iterator[Self]:
        with (self.folder / "server.log").open("ab") as log, pinned(SERVER_CORE):
            process = subprocess.Popen(
                self.command(), env=self.environment(), cwd=self.folder, stdout=log, stderr=log
            )
        self.pid = process.pid
        try:
            self._wait_until_listening(process)
            yield self
        finally:
            self._client.close()
            process.terminate()
            try:
                process.wait(timeout=20)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def wait_until_idle(self) -> None:
        """Lets the server finish what it has in hand, since the next one to be measured shares its core."""
        deadline = time.monotonic() + 30
        used = -1.0
        while used != (used := cpu_seconds(self.pid)) and time.monotonic() < deadline:
            time.sleep(0.15)

    def _wait_until_listening(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + 120
        while process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return
            time.sleep(0.02)
        log = (self.folder / "server.log").read_text()
        raise BenchError(f"{self.name} did not start:\n{log[-2000:]}")
