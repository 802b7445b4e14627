"""SQLite does not tell a writer that another is waiting. A shared lock on the database's folder does.

The folder is used because closing any descriptor of the database's own files would drop SQLite's locks.
"""

import fcntl
import os
from contextlib import ExitStack, suppress
from pathlib import Path


def waiting_in(folder: Path) -> ExitStack:
    """Says so until it is closed. If that fails, the wait is only longer."""
    with suppress(OSError):
        return _locked(folder, fcntl.LOCK_SH)
    return ExitStack()


def is_anyone_waiting_in(folder: Path) -> bool:
    try:
        _locked(folder, fcntl.LOCK_EX).close()
    except OSError:
        return True
    return False


def _locked(folder: Path, mode: int) -> ExitStack:
    with ExitStack() as held:
        descriptor = os.open(folder, os.O_RDONLY)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        return held.pop_all()
