"""The public tree. Both APIs and the block are projections of these reads."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from vetka.actions.delete_own import owners, require_author
from vetka.actions.resolving import ask_resolvers, published
from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.domain.comments import Comment
from vetka.domain.cursors import Position, Sort
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.domain.ids import NIL
from vetka.domain.nodes import Node, attach
from vetka.domain.paths import MAX_DEPTH
from vetka.domain.settings import Settings
from vetka.domain.targets import Target, TargetKey
from vetka.site import Site
from vetka.store import authors, comments, targets, tree
from vetka.store import site as stored
from vetka.store.sql import Tx

BRANCH_REPLIES = 500
BRANCH_LEVELS = 6
OWN_PAGE_SIZE = 100


class Stamp(NamedTuple):
    """What a public answer was built from. It holds until `Versions.of(keys)` differs, or `until` passes."""

    keys: tuple[TargetKey, ...] | None
    """None for an answer that any thread may change."""
    version: int
    settings: Settings
    tags: tuple[str, ...] = ()
    until: int | None = None


@dataclass(frozen=True, slots=True)
class Thread:
    """A target as the public may see it. With the module off it is blank, whether or not it exists."""

    target: Target
    settings: Settings
    closed: bool
    stamp: Stamp

    @property
    def key(self) -> TargetKey:
        return self.target.key

    @property
    def total(self) -> int:
        return self.target.total


class PageQuery(NamedTuple):
    parent_id: str | None = None
    after: Position | None = None
    limit: int = 30
    replies_limit: int = 50
    sort: Sort = "oldest"
    max_depth: int = MAX_DEPTH
    with_pinned: bool = False


@dataclass(frozen=True, slots=True)
class Page:
    thread: Thread
    nodes: list[Node] = field(default_factory=list)
    has_more: bool = False
    pinned: list[Node] = field(default_factory=list)

    @property
    def next_position(self) -> Position | None:
        return self.nodes[-1].position if self.has_more else None


@contextmanager
def open_thread(site: Site, key: TargetKey) -> Iterator[tuple[Tx, Thread]]:
    """A snapshot and the thread in it. Whatever the public may not see gets the same refusal."""
    ask_resolvers(site, [key])
    with site.db.read(by_index=True) as tx:
        row, settings_version = targets.find_with_settings_version(tx, key)
        settings = site.settings_book(tx, settings_version).of(row.commentable_type if row else key.type)
        target = published(site, key, row) if settings.enabled else Target(0, *key)
        if target is None:
            raise Refusal(Code.TARGET_NOT_FOUND)
        closed = target.is_closed(settings.auto_close_days, clock.now())
        stamp = Stamp(
            keys=(key,),
            version=max(settings_version, row.version if row else 0),
            settings=settings,
            tags=tuple(dict.fromkeys((key.cache_tag, target.key.cache_tag))),
            until=None if closed else target.closes_at(settings.auto_close_days),
        )
        yield tx, Thread(target, settings, closed, stamp)


def read_page(site: Site, key: TargetKey, query: PageQuery) -> Page:
    with open_thread(site, key) as (tx, thread):
        return page_of(tx, thread, query)


def page_of(tx: Tx, thread: Thread, query: PageQuery) -> Page:
    """Roots, or one comment's direct replies, each with its first replies in depth-first order."""
    if query.parent_id is None:
        nodes = tree.roots(tx, thread.target.id, query.sort, query.after, query.limit + 1)
    elif parent := comment_in_tree(tx, thread, query.parent_id):
        nodes = tree.replies(tx, parent, query.after, query.limit + 1)
    else:
        nodes = []
    nodes, has_more = nodes[: query.limit], len(nodes) > query.limit
    attach(nodes, tree.descendants(tx, nodes, query.replies_limit, query.max_depth))
    return Page(thread, nodes, has_more, tree.pinned(tx, thread.target.id) if query.with_pinned else [])


def read_branch(site: Site, key: TargetKey, comment_id: str, after_id: str | None) -> Page:
    """One node with its replies, from beyond its direct reply `after_id`.

    `has_more` says whether more direct replies follow those given.
    """
    with open_thread(site, key) as (tx, thread):
        top = comment_in_tree(tx, thread, comment_id)
        if top is None:
            return Page(thread)
        after = None
        if after_id:
            held = comments.get(tx, after_id)  # it may have left the tree since
            if held is None or held.parent_id != top.id:
                raise invalid("after", N_("Give the id of a direct reply to rootCommentId."))
            after = Position(held.created_at, held.id)
        [node] = tree.by_ids(tx, [top.id])
        attach([node], tree.descendants(tx, [node], BRANCH_REPLIES, top.depth + BRANCH_LEVELS, after))
        return Page(thread, [node], bool(node.replies and tree.replies(tx, top, node.replies_position, 1)))


def comment_in_tree(tx: Tx, thread: Thread, comment_id: str) -> Comment | None:
    comment = comments.get(tx, comment_id)
    return comment if comment and comment.target_id == thread.target.id and comment.in_tree else None


def read_counts(
    site: Site, commentable_type: str, keys: Collection[TargetKey]
) -> tuple[dict[TargetKey, int], Stamp]:
    """Each thread's approved comments. One that is unknown or not published counts 0, like an empty one."""
    ask_resolvers(site, keys)
    with site.db.read() as tx:
        versions = stored.versions(tx, keys)
        book = site.settings_book(tx, versions.settings)
        found = targets.find_many(tx, keys)
    shown = {
        key: target
        for key, target in found.items()
        if target.is_published and book.of(target.commentable_type).enabled
    }
    tags = dict.fromkeys(key.cache_tag for key in (*keys, *(target.key for target in shown.values())))
    totals = {key: shown[key].total if key in shown else 0 for key in keys}
    return totals, Stamp(tuple(keys), versions.of(keys), book.of(commentable_type), tuple(tags))


def read_own(site: Site, actor: Actor, key: TargetKey, before: Position | None = None) -> Page:
    """The actor's own comments in a thread, newest first, those that are not public included."""
    require_author(actor)
    before = before or Position(clock.LATEST, NIL)
    with open_thread(site, key) as (tx, thread):
        rows = [
            comment
            for owner in owners(tx, actor)
            for comment in comments.own(tx, thread.target.id, owner, before, OWN_PAGE_SIZE + 1)
        ]
        users = authors.by_ids(tx, {row.author_id for row in rows if row.author_id})
    rows.sort(key=lambda row: (row.created_at, row.id), reverse=True)
    nodes = [
        Node.for_author(row, users[row.author_id].name if row.author_id else row.guest_name) for row in rows
    ]
    return Page(thread, nodes[:OWN_PAGE_SIZE], len(nodes) > OWN_PAGE_SIZE)
