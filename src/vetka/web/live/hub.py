"""One poll of the database for all of a worker's streams.

Nothing is queued. A stream asks for what follows its place, sends that, and asks again. One whose reader
is slow simply asks later, and gets all that it missed as one message. Streams at the same place wait
together, and share one query and one encoded message.
"""

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from vetka.domain.errors import Unavailable
from vetka.domain.live import News
from vetka.reading.live import Place, ask_host, read_news, site_version
from vetka.site import Site
from vetka.telemetry import log
from vetka.web.lanes import Lane
from vetka.web.live import events
from vetka.web.live.shutdown import on_shutdown_signal

POLL_SECONDS = 0.2
HEARTBEAT_SECONDS = 25.0
"""Proxies commonly drop a connection that has been silent for 30 or 60."""
RESET_GAP_SECONDS = 3.0
"""A reset makes every reader read again, so a long import may cause only one in this time."""
RESOLVER_SECONDS = 3.0


class Message(NamedTuple):
    body: bytes
    place: Place | None
    """Where the stream goes on from. None closes it."""
    gap: float = 0
    """How long to leave the stream in peace afterwards."""


@dataclass(eq=False, slots=True)
class _Group:
    """The streams that wait at one place."""

    place: Place
    """It moves on past changes that streams are not told of, such as votes, without waking them."""
    not_before: float
    looked_at: int | None = None
    """The site's version when its thread was last looked at."""
    streams: set[asyncio.Future[Message]] = field(default_factory=set)


class Hub:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._groups: dict[Place, _Group] = {}
        self._lane = Lane("live", threads=2, queue=2)
        self._polling: asyncio.Task[None] | None = None
        self._asking: asyncio.Task[None] | None = None
        self._closed = False
        on_shutdown_signal(self.close)

    async def next_message(self, place: Place, gap: float) -> Message:
        if self._closed:
            return Message(b"", None)
        group = self._groups.get(place)
        if group is None:
            group = self._groups[place] = _Group(place, monotonic() + gap)
        self._polling = self._polling or asyncio.create_task(self._keep_polling())
        if self._site.hooks.resolvers:
            self._asking = self._asking or asyncio.create_task(self._keep_asking_host())
        message: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        group.streams.add(message)
        try:
            return await message
        finally:
            group.streams.remove(message)
            if not group.streams and self._groups.get(place) is group:
                del self._groups[place]

    def close(self) -> None:
        """Close every stream with no `end` event, so that readers reconnect to whoever serves next."""
        self._closed = True
        for place in list(self._groups):
            self._tell(place, Message(b"", None))

    async def _keep_polling(self) -> None:
        beat_at = monotonic() + HEARTBEAT_SECONDS
        while self._groups:
            started = monotonic()
            try:
                await self._poll()
            except Unavailable:  # the database has logged it, and the streams keep their places
                await asyncio.sleep(1)
            except Exception as error:
                log.error("live_poll_failed", exc_info=error)
                await asyncio.sleep(1)
            if started >= beat_at:
                beat_at = started + HEARTBEAT_SECONDS
                for place, group in list(self._groups.items()):
                    self._tell(place, Message(events.heartbeat(group.place.version), group.place))
            await asyncio.sleep(0)  # the streams that were woken send now
            # Resting at least as long as that took leaves half of the worker to requests, whatever the load.
            await asyncio.sleep(max(POLL_SECONDS, min(monotonic() - started, 1)))
        self._polling = None

    async def _poll(self) -> None:
        version = await self._lane.run(site_version, self._site)
        now = monotonic()
        due = {
            place: group
            for place, group in self._groups.items()
            if group.looked_at != version and group.not_before <= now
        }
        if not due:
            return
        found = await self._lane.run(read_news, self._site, {group.place for group in due.values()})
        for place, group in due.items():
            group.looked_at = version
            if group.place in found and self._groups.get(place) is group:
                self._pass_on(place, group, found[group.place])

    def _pass_on(self, place: Place, group: _Group, news: News | None) -> None:
        if news is None:
            self._tell(place, Message(events.END, None))
            return
        group.place = Place(place.key, news.version)
        if news.listed is None:
            self._tell(place, Message(events.event(news), group.place, RESET_GAP_SECONDS))
        elif news.listed:
            self._tell(place, Message(events.event(news), group.place))

    def _tell(self, place: Place, message: Message) -> None:
        for stream in self._groups.pop(place).streams:
            if not stream.done():
                stream.set_result(message)

    async def _keep_asking_host(self) -> None:
        """A host with a resolver does not say when it unpublishes. Its answers reach the poll as writes."""
        while self._groups:
            started = monotonic()
            await self._lane.run(ask_host, self._site, {place.key for place in self._groups})
            await asyncio.sleep(max(RESOLVER_SECONDS, 4 * (monotonic() - started)))
        self._asking = None
