"""Background work."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from vetka.site import Site


@asynccontextmanager
async def running_jobs(site: Site) -> AsyncIterator[None]:
    yield
