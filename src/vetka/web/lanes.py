"""The threads that run the synchronous core. Writers have their own, so waiting ones never starve readers."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import ParamSpec, TypeVar

from vetka.domain.errors import Unavailable
from vetka.site import Site

P = ParamSpec("P")
T = TypeVar("T")


def _wait_for_turn() -> None:
    """Have Linux not switch to this thread the moment that it wakes, only to find the GIL taken."""
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Lane:
    """Some threads and a bounded queue. Past the bound, work is refused at once."""

    def __init__(self, name: str, threads: int, queue: int, head_start: float = 0) -> None:
        """Work waits until the work before it has ended, or has had `head_start` seconds."""
        self._executor = ThreadPoolExecutor(threads, f"vetka-{name}", initializer=_wait_for_turn)
        self._room = queue
        self._head_start = head_start
        self._last_turn: asyncio.Event | None = None

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._room <= 0:
            raise Unavailable
        loop, job = asyncio.get_running_loop(), partial(work, *args, **kwargs)
        self._room -= 1
        try:
            if not self._head_start:
                return await loop.run_in_executor(self._executor, job)
            # A lock would be tied to one loop for good, and a host's tests may each bring their own.
            earlier = self._last_turn
            turn = self._last_turn = asyncio.Event()
            try:
                if earlier:
                    await earlier.wait()
                running = loop.run_in_executor(self._executor, job)
                await asyncio.wait([running], timeout=self._head_start)
            finally:
                turn.set()
            return await running
        finally:
            self._room += 1


class Lanes:
    def __init__(self, site: Site) -> None:
        # A quick read of SQLite waits for nothing. Several at once only take the GIL from each other, and
        # some are then overtaken again and again.
        head_start = 0.002 if site.db.driver.kind == "sqlite" else 0
        self.reads = Lane("read", threads=4, queue=2048, head_start=head_start)
        self.writes = Lane("write", threads=16, queue=256)
        self.outside = Lane("outside", threads=8, queue=512)
        """For what may wait on someone else: a host's hook, a key server, a password hash."""
