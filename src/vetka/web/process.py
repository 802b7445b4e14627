"""The process's memory settings, its limit on open files, and its tie to a supervisor."""

import ctypes
import gc
import importlib
import multiprocessing
import os
import platform
import resource
import signal
import sys
import threading
from multiprocessing.process import BaseProcess

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune_process() -> None:
    """Only for a process that is Vetka's alone. Inside a Python host this is the host's business."""
    # A full collection over the libraries' objects stalls every request for 100 ms.
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
    # glibc would give each thread a heap of its own, though the GIL lets only one run at a time.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        # Left to adapt, these would keep each password hash's memory in the heap.
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)
        mallopt(_M_TRIM_THRESHOLD, 4 << 20)
    # Each live stream holds a descriptor, and the usual soft limit is 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and hard != resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(supervisor,), daemon=True).start()


def import_without(library: str, optional: str) -> None:
    """Import a library as if this optional dependency were not installed. Others can still import it."""
    if optional not in sys.modules:
        sys.modules[optional] = None  # type: ignore[assignment]
        try:
            importlib.import_module(library)
        finally:
            del sys.modules[optional]


def _stop_after(supervisor: BaseProcess) -> None:
    """The workers of a killed supervisor would keep the port, and no new server could start."""
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)


def descriptors_for(wanted: int, share: float) -> int:
    """How many of `wanted` file descriptors fit within a share of this process's limit."""
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return wanted if allowed == resource.RLIM_INFINITY else min(wanted, int(allowed * share))
