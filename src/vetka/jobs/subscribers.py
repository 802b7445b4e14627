"""A Python host's event subscribers. Each is a channel, so one that raises or hangs affects nothing else."""

import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Iterator, Sequence
from functools import partial
from typing import get_args

from vetka.domain.events import Event
from vetka.hooks import Subscriber
from vetka.jobs.channel import Channel, every_event
from vetka.site import Site
from vetka.store.outbox import Job

_EVENT_TYPES = {kind.__name__: kind for kind in get_args(Event)}
_TIMEOUT_SECONDS = 30


class HostLoop:
    """An `async` hook runs on the host's own event loop, where the host's clients and pools live."""

    def __init__(self, _site: Site) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None

    def finish(self, result: object) -> None:
        """Wait for what a hook returned, if that is awaitable."""
        if not inspect.isawaitable(result):
            return
        if self.loop:
            asyncio.run_coroutine_threadsafe(_in_time(result), self.loop).result()
        else:
            asyncio.run(_in_time(result))


async def _in_time(result: Awaitable[object]) -> None:
    await asyncio.wait_for(result, _TIMEOUT_SECONDS)


def channels(site: Site) -> Iterator[Channel]:
    seen: Counter[str] = Counter()
    for subscriber in site.hooks.subscribers:
        name = getattr(subscriber, "__qualname__", type(subscriber).__qualname__)
        seen[name] += 1
        suffix = f":{seen[name]}" if seen[name] > 1 else ""
        yield Channel(f"subscriber:{name}{suffix}", partial(_call, site, subscriber), every_event)


def _call(site: Site, subscriber: Subscriber, jobs: Sequence[Job]) -> None:
    for job in jobs:
        site.part(HostLoop).finish(subscriber(_EVENT_TYPES[job.kind](**job.payload)))
