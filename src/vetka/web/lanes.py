"""The threads that run the synchronous core. Writers have their own, so waiting ones never starve readers."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from vetka.domain.errors import Unavailable
from vetka.site import Site


def _wait_for_turn() -> None:
    """Have Linux not switch to this thread the moment that it wakes, only to find the GIL taken."""
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Lane:
    """Some threads and a bounded queue. Past the bound, work is refused at once."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self._executor = ThreadPoolExecutor(threads, f"vetka-{name}", initializer=_wait_for_turn)
        self._room = queue

    async def run[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._room <= 0:
            raise Unavailable
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._executor, partial(work, *args, **kwargs)
            )
        finally:
            self._room += 1


class Lanes:
    def __init__(self, site: Site) -> None:
        self.reads = Lane("read", threads=4, queue=2048)
        self.writes = Lane("write", threads=16, queue=256)
        self.outside = Lane("outside", threads=8, queue=512)
        """For what may wait on someone else: a host's sign-in, a key server, a password hash."""
        self.public_reads, self.public_writes = self.reads, self.writes
        """For what asks a host's resolver about its target. A slow resolver then holds up nothing else."""
        if site.hooks.resolvers:
            self.public_reads = Lane("public-read", threads=8, queue=2048)
            self.public_writes = Lane("public-write", threads=16, queue=256)
