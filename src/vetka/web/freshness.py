"""Whether a cached answer still holds, by a look at the database that starts after the request arrived."""

import asyncio
from collections.abc import Collection

from vetka.actions.targets import ask_resolvers
from vetka.domain import clock
from vetka.domain.targets import TargetKey
from vetka.reading.threads import Stamp
from vetka.site import Site
from vetka.store.site import Versions, versions
from vetka.store.watch import SqliteWatch
from vetka.web.threads import Lane, Lanes


class Freshness:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._watch = SqliteWatch(site.db) if site.db.driver.kind == "sqlite" else None
        self._lane = Lane("versions", threads=1, queue=1)
        self._wanted: set[TargetKey] = set()
        self._waiting: list[asyncio.Future[Versions]] = []
        self._asking: asyncio.Task[None] | None = None

    async def holds(self, stamp: Stamp) -> bool:
        if stamp.until is not None and stamp.until <= clock.now():
            return False
        if self._site.hooks.resolvers:
            if stamp.keys is None:
                return False  # only a fresh build knows which targets to ask about
            await self._site.part(Lanes).outside.run(ask_resolvers, self._site, stamp.keys)
        if self._watch:
            return self._watch.version_of(stamp.keys) == stamp.version
        return (await self._next_versions(stamp.keys or ())).of(stamp.keys) == stamp.version

    def close(self) -> None:
        if self._watch:
            self._watch.close()

    def _next_versions(self, keys: Collection[TargetKey]) -> asyncio.Future[Versions]:
        """Requests that arrive while one query is under way share the next."""
        answer: asyncio.Future[Versions] = asyncio.get_running_loop().create_future()
        self._wanted.update(keys)
        self._waiting.append(answer)
        self._asking = self._asking or asyncio.create_task(self._ask())
        return answer

    async def _ask(self) -> None:
        try:
            while self._waiting:
                await asyncio.sleep(0)  # requests that have already arrived join this query
                keys, waiting, self._wanted, self._waiting = self._wanted, self._waiting, set(), []
                try:
                    found = await self._lane.run(self._query, keys)
                except Exception as error:
                    for answer in waiting:
                        if not answer.done():
                            answer.set_exception(error)
                else:
                    for answer in waiting:
                        if not answer.done():
                            answer.set_result(found)
        finally:
            self._asking = None

    def _query(self, keys: Collection[TargetKey]) -> Versions:
        with self._site.db.peek() as tx:
            return versions(tx, keys)
