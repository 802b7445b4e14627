"""What retention last did."""

from vetka.domain.actors import Actor, Permission
from vetka.site import Site
from vetka.store import retention


def last_purge(site: Site, actor: Actor) -> retention.LastPurge:
    """All zeros before the first."""
    actor.require(Permission.METRICS)
    with site.db.peek() as tx:
        return retention.last(tx) or retention.LastPurge(0, 0, 0)
