"""What the block shows of a thread: a page of roots, or one comment with its ancestors."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

from vetka.domain.actors import Actor
from vetka.domain.cursors import Sort, decode_cursor, encode_cursor
from vetka.domain.ids import parse_id
from vetka.domain.nodes import Node, attach
from vetka.domain.paths import MAX_DEPTH, lineage
from vetka.domain.settings import Settings
from vetka.domain.targets import TargetKey
from vetka.reading.threads import Stamp, Thread, comment_in_tree, open_thread, read_own
from vetka.site import Site
from vetka.store import tree
from vetka.store.sql import Tx

PAGE_SIZE = 20
FIRST_REPLIES = 3
REPLIES = "oldest"
"""The order of replies, whatever that of the roots."""


class Part(NamedTuple):
    """Which part of a thread to show. `cursor` continues the replies of `parent_id`, or else the roots."""

    sort: Sort = "oldest"
    cursor: str = ""
    parent_id: str = ""
    comment: str = ""
    shown: int = 0
    """How many of the parent's replies came before the cursor."""


@dataclass(slots=True)
class Excerpt:
    key: TargetKey
    settings: Settings
    title: str | None = None
    link: str | None = None
    closed: bool = False
    total: int = 0
    version: int = 0
    """Live updates go on from here."""
    nodes: list[Node] = field(default_factory=list)
    pinned: list[Node] = field(default_factory=list)
    next_cursor: str | None = None
    focus: Node | None = None
    """The comment that was asked for. `nodes` then holds only its root, with one line of descent to it."""
    focus_has_more: bool = False
    ancestor_ids: frozenset[str] = frozenset()
    answered: dict[str, Node] = field(default_factory=dict)
    """By id, the comments that were answered by a reply which had to be stored under another parent."""

    @classmethod
    def of(cls, thread: Thread) -> Self:
        link = thread.target.link
        safe_link = link if link and link.lower().startswith(("http://", "https://")) else None
        return cls(
            thread.key,
            thread.settings,
            thread.target.title,
            safe_link,
            thread.closed,
            thread.total,
            thread.stamp.version,
        )

    @property
    def is_open(self) -> bool:
        return self.settings.public_submission_enabled and not self.closed


def read_excerpt(site: Site, key: TargetKey, part: Part) -> tuple[Excerpt, Stamp]:
    """A comment that is not in this thread's public tree is no error: the thread is shown from its start."""
    with open_thread(site, key) as (tx, thread):
        view = Excerpt.of(thread)
        if wanted := part.parent_id or part.comment:
            _fill_branch(tx, view, thread, wanted, part.cursor)
        if view.focus is None:
            _fill_roots(tx, view, thread.target.id, part.sort, "" if wanted else part.cursor)
        view.answered = _answered(tx, _walk([*view.pinned, *view.nodes]))
    return view, thread.stamp


def read_own_excerpt(site: Site, actor: Actor, key: TargetKey) -> Excerpt:
    """The actor's own comments as a flat list, oldest first. A stranger has none."""
    if not (actor.user or actor.guest_id):
        return Excerpt(key, site.settings(key.type))
    page = read_own(site, actor, key)
    view = Excerpt.of(page.thread)
    view.nodes = page.nodes[::-1]
    with site.db.read() as tx:
        view.answered = _answered(tx, view.nodes)
    return view


def _fill_roots(tx: Tx, view: Excerpt, target_id: int, sort: Sort, cursor: str) -> None:
    roots = tree.roots(tx, target_id, sort, decode_cursor(sort, cursor), PAGE_SIZE + 1)
    if len(roots) > PAGE_SIZE:
        view.next_cursor = encode_cursor(sort, roots[PAGE_SIZE - 1].position)
    view.nodes = [root for root in roots[:PAGE_SIZE] if not root.pinned]
    view.pinned = [] if cursor else tree.pinned(tx, target_id)
    shown = view.nodes + [node for node in view.pinned if node.parent_id is None]
    attach(shown, tree.first_replies(tx, shown, FIRST_REPLIES))


def _fill_branch(tx: Tx, view: Excerpt, thread: Thread, comment_id: str, cursor: str) -> None:
    comment = comment_in_tree(tx, thread, parse_id(comment_id) or "")
    if comment is None:
        return
    line = tree.by_ids(tx, lineage(comment.path))
    for parent, child in pairwise(line):
        parent.replies.append(child)
    replies = tree.replies(tx, comment, decode_cursor(REPLIES, cursor), PAGE_SIZE + 1)
    view.nodes, view.focus = line[:1], line[-1]
    view.ancestor_ids = frozenset(node.id for node in line[:-1])
    view.focus.replies, view.focus_has_more = replies[:PAGE_SIZE], len(replies) > PAGE_SIZE
    # Whoever opens a branch wants to read on, so this goes deeper than one level.
    attach(view.focus.replies, tree.descendants(tx, view.focus.replies, FIRST_REPLIES, MAX_DEPTH))


def _walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        if node.replies:
            yield from _walk(node.replies)


def _answered(tx: Tx, nodes: Iterable[Node]) -> dict[str, Node]:
    ids = {node.reply_to_id for node in nodes if node.reply_to_id and node.reply_to_id != node.parent_id}
    return shown_by_id(tx, ids)


def shown_by_id(tx: Tx, ids: Collection[str]) -> dict[str, Node]:
    """Those of the comments whose text and author the public can see."""
    return {node.id: node for node in tree.by_ids(tx, ids) if not node.is_placeholder} if ids else {}
