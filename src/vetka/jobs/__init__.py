"""Background work: the outbox worker and the schedule."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from vetka.jobs.registry import TASKS, channels_of
from vetka.jobs.subscribers import HostLoop
from vetka.jobs.worker import Worker
from vetka.site import Site

_running: list[Site] = []


@asynccontextmanager
async def running_jobs(site: Site) -> AsyncIterator[None]:
    """Run the site's jobs in threads of this process. Any number of processes may do so at once."""
    site.part(HostLoop).loop = asyncio.get_running_loop()
    worker = Worker(site, site.part(channels_of), TASKS)
    worker.start()
    _running.append(site)
    try:
        yield
    finally:
        _running.remove(site)
        await asyncio.to_thread(worker.stop)


def jobs_are_running(site: Site) -> bool:
    """In this process, that is."""
    return site in _running
