"""The list of bans."""

from functools import partial

from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.reading.paging import Listing, keyset_page
from vetka.site import Site
from vetka.store import bans


def list_bans(site: Site, actor: Actor, cursor: str | None, limit: int) -> Listing[bans.Ban]:
    """Those in force, newest first."""
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        return keyset_page("bans", cursor, limit, partial(bans.page, tx, clock.now()))
