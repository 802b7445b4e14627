"""The state of the outbox."""

from functools import partial

from vetka.domain.actors import Actor, Permission
from vetka.reading.paging import Listing, keyset_page
from vetka.site import Site
from vetka.store import dead_letters
from vetka.store.dead_letters import Backlog, DeadLetter


def list_dead_letters(site: Site, actor: Actor, cursor: str | None, limit: int) -> Listing[DeadLetter]:
    actor.require(Permission.VIEW)
    with site.db.peek() as tx:
        return keyset_page("deliveries", cursor, limit, partial(dead_letters.page, tx))


def read_backlogs(site: Site, actor: Actor) -> list[Backlog]:
    """One for each channel that has anything undelivered."""
    actor.require(Permission.METRICS)
    with site.db.peek() as tx:
        return dead_letters.backlogs(tx)
