"""The newest comments of a thread or of the site, for feeds and for the "latest comments" block."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from vetka.actions.resolving import ask_resolvers
from vetka.domain import clock
from vetka.domain.cursors import Position
from vetka.domain.errors import Code, Refusal
from vetka.domain.ids import NIL
from vetka.domain.nodes import Node
from vetka.domain.settings import ALL_TYPES, SettingsBook
from vetka.domain.targets import Target, TargetKey
from vetka.reading.threads import Stamp, Thread, open_thread
from vetka.site import Site
from vetka.store import latest, targets, tree
from vetka.store import site as stored
from vetka.store.sql import Tx

BATCHES = (100, 900, 9000)
"""How far back the site's list looks for comments that it may show. This bounds its cost."""

_RESOLVER_ROUNDS = 10


class Entry(NamedTuple):
    node: Node
    target: Target


def read_thread_latest(site: Site, key: TargetKey, limit: int) -> tuple[list[Entry], Thread]:
    with open_thread(site, key) as (tx, thread):
        nodes = latest.in_thread(tx, thread.target.id, limit)
    return [Entry(node, thread.target) for node in nodes], thread


def read_site_latest(site: Site, commentable_type: str, limit: int) -> tuple[list[Entry], Stamp]:
    """Of one type or of all. A resolver's target is listed only once the host has confirmed it."""
    asked: set[TargetKey] = set()

    def is_unconfirmed(target: Target) -> bool:
        return target.commentable_type in site.hooks.resolvers and target.key not in asked

    # The host's answers may unpublish targets, and so bring others into the list, to be asked about in turn.
    for _ in range(_RESOLVER_ROUNDS):
        entries, stamp = _snapshot(site, commentable_type, limit)
        unconfirmed = {entry.target.key for entry in entries if is_unconfirmed(entry.target)}
        if not unconfirmed:
            break
        ask_resolvers(site, unconfirmed)
        asked |= unconfirmed
    return [entry for entry in entries if entry.target.key not in unconfirmed], stamp


def _snapshot(site: Site, commentable_type: str, limit: int) -> tuple[list[Entry], Stamp]:
    with site.db.read() as tx:
        versions = stored.versions(tx, ())
        book = site.settings_book(tx, versions.settings)
        if not _is_offered(book, commentable_type):
            raise Refusal(Code.NOT_FOUND)

        def is_listed(target: Target) -> bool:
            settings = book.of(target.commentable_type)
            wanted = commentable_type in (ALL_TYPES, target.commentable_type)
            return wanted and target.is_published and settings.enabled and settings.site_feed_enabled

        found = dict(islice(_newest(tx, is_listed), limit))
        nodes = {node.id: node for node in tree.by_ids(tx, found)}
    entries = [Entry(nodes[comment_id], target) for comment_id, target in found.items()]
    return entries, Stamp(None, versions.site, book.of(commentable_type))


def _is_offered(book: SettingsBook, commentable_type: str) -> bool:
    types = [commentable_type] if commentable_type else [ALL_TYPES, *book.stored]
    return any(book.of(each).site_feed_enabled for each in types)


def _newest(tx: Tx, is_listed: Callable[[Target], bool]) -> Iterator[tuple[str, Target]]:
    before = Position(clock.LATEST, NIL)
    for size in BATCHES:
        rows = latest.on_site(tx, before, size)
        found = targets.by_ids(tx, {target_id for _, target_id in rows})
        listed = {target.id: target for target in found.values() if is_listed(target)}
        yield from ((position.id, listed[target_id]) for position, target_id in rows if target_id in listed)
        if len(rows) < size:
            return
        before = rows[-1][0]
