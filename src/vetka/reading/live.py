"""The news for all of a worker's open streams, from one snapshot."""

from collections.abc import Collection
from typing import NamedTuple

from vetka.actions.resolving import ask_resolvers, published
from vetka.domain.live import News
from vetka.domain.settings import Settings
from vetka.domain.targets import Target, TargetKey
from vetka.reading.threads import open_thread
from vetka.site import Site
from vetka.store import comments, live, targets
from vetka.store import site as stored
from vetka.store.sql import Tx
from vetka.telemetry import log


class Place(NamedTuple):
    """A thread, and the version up to which a reader knows it."""

    key: TargetKey
    version: int


def is_live(settings: Settings) -> bool:
    return settings.enabled and settings.live_updates_enabled


def present_place(site: Site, key: TargetKey) -> Place | None:
    """Where a stream that opens now starts from, or None if live updates are off."""
    with open_thread(site, key) as (_, thread):
        return Place(key, thread.stamp.version) if is_live(thread.settings) else None


def read_gone(site: Site, key: TargetKey, comment_ids: Collection[str]) -> list[str]:
    """Those of the ids that name no approved comment of this thread."""
    with open_thread(site, key) as (tx, thread):
        rows = comments.by_ids(tx, comment_ids)
    shown = {row.id for row in rows if row.is_approved and row.target_id == thread.target.id}
    return [comment_id for comment_id in comment_ids if comment_id not in shown]


def site_version(site: Site) -> int:
    with site.db.peek() as tx:
        return stored.versions(tx, ()).site


def read_news(site: Site, places: Collection[Place]) -> dict[Place, News | None]:
    """The places whose threads have changed. None says that the thread may no longer be streamed."""
    with site.db.peek() as tx:
        versions = stored.versions(tx, {place.key for place in places})
    behind = [place for place in places if versions.of([place.key]) != place.version]
    if not behind:
        return {}
    keys = {place.key for place in behind}
    unconfirmed = ask_host(site, keys)
    with site.db.read() as tx:
        book = site.settings_book(tx)
        rows = targets.find_many(tx, keys)
        news: dict[Place, News | None] = {}
        for place in behind:
            target = published(site, place.key, rows.get(place.key))
            if target and is_live(book.of(target.commentable_type)) and place.key not in unconfirmed:
                news[place] = _news(tx, target, max(book.version, target.version), place.version)
            else:
                news[place] = None
        return news


def _news(tx: Tx, target: Target, version: int, known: int) -> News:
    if known > version:  # the reader's version is from another database, as after a restore
        return News(version, target.total, None)
    return News(version, target.total, live.since(tx, target.id, known) if target.version > known else {})


def ask_host(site: Site, keys: Collection[TargetKey]) -> set[TargetKey]:
    """Ask the resolvers, and give the keys that they failed on. One such must not hold up the others."""
    failed = set()
    for key in keys:
        try:
            ask_resolvers(site, [key])
        except Exception as error:
            log.error("resolver_failed", exc_info=error)
            failed.add(key)
    return failed
