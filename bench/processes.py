"""Child processes: the core that they run on, their memory and their time."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

MIB = 1024 * 1024
_CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = _CORES[0], _CORES[-1]


class BenchError(Exception):
    """The measurement cannot be made, or would not be a fair one."""


@contextmanager
def pinned(core: int) -> Iterator[None]:
    """Runs this thread on one core. Processes started meanwhile stay there for life."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def resident_mib(pid: int, *, peak: bool = False) -> float:
    """The resident memory of the largest process in a family, which for a server is its worker."""
    field = "VmHWM:" if peak else "VmRSS:"
    lines = []
    with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
        for process in family(pid):
            lines += Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1024 for line in lines if line.startswith(field)), default=0)


def cpu_seconds(pid: int) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in family(pid))


def disk_reads() -> int:
    """How many the whole machine has made."""
    counters = psutil.disk_io_counters()
    return counters.read_count if counters else 0


@dataclass(frozen=True)
class Finished:
    """A command that has succeeded."""

    stdout: str
    seconds: float
    peak_mib: float

    def json(self) -> Any:
        return json.loads(self.stdout)


def run_command(
    command: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdin: str = "",
    core: int = SERVER_CORE,
) -> Finished:
    """Runs a command to its end on one core."""
    pipe = subprocess.PIPE
    started = time.perf_counter()
    with pinned(core):
        process = subprocess.Popen(command, env=env, cwd=cwd, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
    # Memory is sampled, because the figure that wait4() gives includes the parent's own peak.
    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        output = pool.submit(process.communicate, stdin)
        while wait([output], timeout=0.05).not_done:
            peak = max(peak, resident_mib(process.pid, peak=True))
    seconds = time.perf_counter() - started
    stdout, stderr = output.result()
    if process.returncode:
        words = " ".join(map(str, command))
        raise BenchError(f"`{words}` exited with {process.returncode}:\n{stdout[-1000:]}{stderr[-2000:]}")
    return Finished(stdout, seconds, peak)
