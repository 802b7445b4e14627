"""Comments as staff see them: every status, with their authors' details."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from vetka.domain import clock
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Comment
from vetka.domain.errors import Code, Refusal
from vetka.domain.targets import Target, TargetKey
from vetka.reading.paging import Listing, keyset_page
from vetka.site import Site
from vetka.store import authors, comments, queue, queue_facts, targets
from vetka.store.authors import Author
from vetka.store.queue import Filter
from vetka.store.queue_facts import Health
from vetka.store.sql import Tx


class StaffComment(NamedTuple):
    comment: Comment
    target: Target
    author: Author | None

    @property
    def name(self) -> str | None:
        """The user's or the guest's. None once it has been erased."""
        return self.author.name if self.author else self.comment.guest_name


def list_comments(
    site: Site, actor: Actor, wanted: Filter, key: TargetKey | None, cursor: str | None, limit: int
) -> Listing[StaffComment]:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        if key:
            target = targets.find(tx, key)
            wanted = replace(wanted, target_id=target.id if target else 0)
        page = keyset_page("comments", cursor, limit, partial(queue.page, tx, wanted))
        return Listing(with_context(tx, page.items), page.next_cursor)


def get_comment(site: Site, actor: Actor, comment_id: str) -> StaffComment:
    actor.require(Permission.VIEW)
    with site.db.read() as tx:
        comment = comments.get(tx, comment_id)
        if comment is None:
            raise Refusal(Code.COMMENT_NOT_FOUND)
        return with_context(tx, [comment])[0]


def with_context(tx: Tx, rows: list[Comment]) -> list[StaffComment]:
    threads = targets.by_ids(tx, {row.target_id for row in rows})
    users = authors.by_ids(tx, {row.author_id for row in rows if row.author_id})
    return [StaffComment(row, threads[row.target_id], users.get(row.author_id or 0)) for row in rows]


def read_health(site: Site, actor: Actor) -> Health:
    """The pending queue, and the last 24 hours' comments."""
    actor.require(Permission.METRICS)
    with site.db.read() as tx:
        return queue_facts.health(tx, clock.now() - clock.DAY)
