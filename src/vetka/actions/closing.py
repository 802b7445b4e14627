"""Closing and reopening threads, by hand and by age."""

from functools import partial

from vetka.actions.batches import announce
from vetka.actions.unit import Unit, perform
from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.errors import Code, Refusal
from vetka.domain.targets import TargetKey
from vetka.site import Site
from vetka.store import closing, targets

_LOOK_BACK = clock.DAY


def set_closed(site: Site, actor: Actor, key: TargetKey, *, closed: bool) -> None:
    """Reopening starts `auto_close_days` afresh, so it also opens a thread that closed by age."""
    actor.require(Permission.MANAGE)

    def store(unit: Unit) -> None:
        if (old := targets.find(unit.tx, key)) is None:
            raise Refusal(Code.TARGET_NOT_FOUND)
        targets.describe(
            unit.tx, old._replace(closed=closed, opened_at=old.opened_at if closed else unit.now)
        )
        unit.touch(old.id)
        unit.audit(actor, "target.closed" if closed else "target.reopened", str(old.key))

    perform(site, store)


def announce_closed_threads(site: Site) -> None:
    """Emit `ThreadChanged` for each thread that has passed `auto_close_days` since the last call.

    Closing itself needs no write: readers compare the time. A host's page cache cannot.
    """
    now = clock.now()
    with site.db.read() as tx:
        book, last = site.settings_book(tx), max(closing.announced_until(tx) or 0, now - _LOOK_BACK)
        due = [
            target_id
            for days in {book.of(name).auto_close_days for name in book.stored} - {0}
            for target_id, kind in closing.opened_between(tx, last - days * clock.DAY, now - days * clock.DAY)
            if book.of(kind).auto_close_days == days
        ]
    announce(site, due)
    site.db.write(partial(closing.mark_announced, until=now))


def closes_by_age(site: Site) -> bool:
    with site.db.peek() as tx:
        book = site.settings_book(tx)
    return any(book.of(name).auto_close_days for name in book.stored)
