"""Closed-loop load with wrk: each connection sends its next request once it has an answer."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bench.client import Request
from bench.processes import LOAD_CORE, BenchError, run_command
from bench.servers.base import Server

CONNECTIONS = 16


@dataclass(frozen=True)
class Throughput:
    succeeded: int
    failed: int
    seconds: float
    p99_ms: float

    @property
    def per_second(self) -> float:
        return self.succeeded / self.seconds


def saturate(
    server: Server,
    seconds: int,
    *,
    reads: Iterable[Request] = (),
    writes: Iterable[Request] = (),
    write_every: int = 100,
) -> Throughput:
    """Replays the requests in a circle, as fast as they are answered. `write_every` mixes the two kinds."""
    if not shutil.which("wrk"):
        raise BenchError("wrk is not installed; on Debian, run `apt-get install wrk`")
    files = {server.folder / "reads.http": reads, server.folder / "writes.http": writes}
    has_reads, has_writes = (
        path.write_bytes(b"".join(request.to_bytes(server.port) + b"\0" for request in requests))
        for path, requests in files.items()
    )
    if not (has_reads and has_writes):
        write_every = 1 if has_writes else 0
    script = Path(__file__).with_name("load.lua")
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=120s", f"--script={script}"]
    output = run_command(["wrk", *options, server.url, "--", *files, str(write_every)], core=LOAD_CORE)
    server.wait_until_idle()
    summary = json.loads(output.stdout.splitlines()[-1])
    return Throughput(
        succeeded=summary["answered"] - summary["refused"],
        failed=summary["refused"] + summary["broken"],
        seconds=summary["seconds"],
        p99_ms=summary["p99_ms"],
    )
