"""Whether a cached answer still holds, by a look at the database that starts after the request arrived."""

from time import perf_counter

from vetka.actions.resolving import ask_resolvers
from vetka.domain import clock
from vetka.domain.errors import Unavailable
from vetka.reading.threads import Stamp
from vetka.site import Site
from vetka.store.watch import watch_for
from vetka.web.lanes import Lanes


class Freshness:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._watch = watch_for(site.db)

    async def holds(self, stamp: Stamp, arrived: float) -> bool:
        if stamp.until is not None and stamp.until <= clock.now():
            return False
        if self._site.hooks.resolvers:
            if stamp.keys is None:
                return False  # only a fresh build knows which targets to ask about
            await self._site.part(Lanes).public_reads.run(ask_resolvers, self._site, stamp.keys)
            arrived = perf_counter()  # a changed answer has only now been stored
        try:
            return await self._watch.version_of(stamp.keys, arrived) == stamp.version
        except Unavailable:
            return False  # a fresh build finds out whether the database is still away

    def close(self) -> None:
        self._watch.close()
