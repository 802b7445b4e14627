"""Settings for a process that is Vetka's alone. Inside a Python host they are the host's business."""

import ctypes
import gc
import platform
import resource

_M_ARENA_MAX = -8


def tune_process() -> None:
    # A full collection over the libraries' objects stalls every request for 100 ms.
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
    # glibc would give each thread a heap of its own, though the GIL lets only one run at a time.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # Each live stream holds a descriptor, and the usual soft limit is 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and hard != resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
