"""A reader's own votes, which no public answer may carry."""

from collections.abc import Iterable

from vetka.actions.votes import voter
from vetka.domain.actors import Actor
from vetka.site import Site
from vetka.store import votes


def read_voted(site: Site, actor: Actor, comment_ids: Iterable[str]) -> list[str]:
    """Those of the comments that the actor has voted for."""
    with site.db.peek() as tx:
        return sorted(votes.cast(tx, {each: voter(site, actor, each) for each in comment_ids}))
