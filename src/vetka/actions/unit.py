"""The unit of work that every action runs in."""

import math
from collections import Counter
from collections.abc import Callable

from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.events import Event, thread_changed
from vetka.domain.ids import new_id
from vetka.domain.live import Listed
from vetka.site import Site
from vetka.store import audit, live, outbox, rates, targets
from vetka.store import site as stored
from vetka.store.sql import Tx


class Unit:
    """One write's transaction. What it notes here is stored with it: events, audit entries, versions."""

    def __init__(self, site: Site, tx: Tx) -> None:
        self.site = site
        self.tx = tx
        self.now = clock.now()
        self.announces_threads = True
        """Long work turns this off, and sends each thread's `ThreadChanged` once, at its end."""
        self._events: list[Event] = []
        self._entries: list[audit.Entry] = []
        self._gains: Counter[int] = Counter()
        self._listed: dict[int, Listed] = {}

    def emit(self, event: Event) -> None:
        self._events.append(event)

    def audit(self, actor: Actor, action: str, subject: str, **detail: object) -> None:
        """`detail` must hold no text, name or address."""
        self._entries.append(audit.Entry(new_id(self.now), self.now, actor.label, action, subject, detail))

    def touch(self, target_id: int, gain: int = 0) -> None:
        """Note a public change to a thread, and its gain in approved comments. Cached answers expire."""
        self._gains[target_id] += gain

    def tell_streams(self, target_id: int, comment_id: str, *, approved: bool) -> None:
        """Note that a comment of a touched thread has become, or has stopped being, approved."""
        self._listed.setdefault(target_id, {})[comment_id] = approved

    def throttle(self, purpose: str, sender: str, limit: int, window: int = clock.MINUTE) -> None:
        """Count one act, or refuse it. The count is undone if the action goes on to fail."""
        wait = rates.take(self.tx, self.site.digest(purpose, sender), limit, window, self.now)
        if wait:
            seconds = math.ceil(wait / clock.SECOND)
            message = N_("You are sending too often. Try again in %(minutes)d min.") if seconds > 90 else None
            raise Refusal(
                Code.RATE_LIMITED,
                message,
                retry_after=seconds,
                seconds=seconds,
                minutes=math.ceil(seconds / 60),
            )

    def finish(self) -> None:
        if self._gains:
            version = stored.next_version(self.tx)
            live.record(self.tx, version, self._gains, self._listed)
            for key in targets.advance(self.tx, version, self._gains):
                if self.announces_threads:
                    self.emit(thread_changed(key))
        audit.add(self.tx, self._entries)
        outbox.add_events(self.tx, self._events, self.now)


def perform[T](site: Site, work: Callable[[Unit], T]) -> T:
    """Run `work` as the only writer, and return when it is on disk. See `Database.write` for its limits."""

    def run(tx: Tx) -> T:
        unit = Unit(site, tx)
        result = work(unit)
        unit.finish()
        return result

    return site.db.write(run)
