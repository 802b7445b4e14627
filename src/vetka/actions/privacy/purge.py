"""Retention: rejected comments lose their author and their text, and old votes and reports their guest."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from vetka.actions import tree
from vetka.actions.bans import NETWORK_RETENTION
from vetka.actions.batches import BATCH_SIZE, batches, perform_in_turn
from vetka.actions.unit import Unit, perform
from vetka.domain import clock
from vetka.domain.actors import OPERATOR, Actor, Permission
from vetka.domain.comments import Change, Comment
from vetka.domain.cursors import Position
from vetka.domain.settings import ALL_TYPES
from vetka.site import Site
from vetka.store import comments, retention, targets
from vetka.store.scrub import scrub
from vetka.store.sql import Tx
from vetka.telemetry import log


@dataclass
class Purged:
    """What was done, or in a dry run what would be."""

    dry_run: bool
    anonymised: int = 0
    spam: int = 0
    """How many of those were spam."""
    duration_seconds: float = 0


def purge(site: Site, actor: Actor = OPERATOR, *, all_spam: bool = False, dry_run: bool = False) -> Purged:
    """Purge what has been rejected for longer than retention allows, and with `all_spam` any spam too."""
    actor.require(Permission.MANAGE)
    started = clock.now()
    done = Purged(dry_run)

    def anonymise(ids: list[str], unit: Unit) -> list[Comment]:
        rows = _due(site, unit.tx, ids, started, all_spam)
        tree.apply(unit, (Change(row, _purged(row, unit.now)) for row in rows))
        return rows

    for ids in _candidates(site, started, all_spam):
        if dry_run:
            with site.db.read() as tx:
                rows = _due(site, tx, ids, started, all_spam)
        else:
            rows = perform_in_turn(site, partial(anonymise, ids))
        done.anonymised += len(rows)
        done.spam += sum(row.is_spam for row in rows)
    if not dry_run:
        unlinked = _unlink_guests(site, started - NETWORK_RETENTION)
        if done.anonymised or unlinked:
            scrub(site.db)
        perform(site, lambda unit: _record(unit, actor, started, done.anonymised))
        log.info("purged", anonymised=done.anonymised, spam=done.spam)
    done.duration_seconds = round((clock.now() - started) / clock.SECOND, 3)
    return done


def _unlink_guests(site: Site, before: int) -> bool:
    """No request to be forgotten can name a network address, so its hashes must go by themselves."""
    with site.db.read() as tx:
        reports, votes = list(retention.guest_reports(tx, before)), list(retention.guest_votes(tx, before))
    for ids in batches(reports):
        perform_in_turn(site, lambda unit: retention.unlink_reports(unit.tx, ids))  # noqa: B023
    for cast in batches(votes):
        perform_in_turn(site, lambda unit: retention.unlink_votes(unit.tx, cast))  # noqa: B023
    return bool(reports or votes)


def _candidates(site: Site, now: int, all_spam: bool) -> Iterator[list[str]]:
    """Nothing is rejected before it is written, so the shortest retention of any type bounds the scan."""
    with site.db.read() as tx:
        book = site.settings_book(tx)
    days = min(book.of(name).rejected_retention_days for name in (ALL_TYPES, *book.stored))
    until = clock.LATEST if all_spam else now - days * clock.DAY
    after = Position(-1, "")
    while True:
        with site.db.peek() as tx:
            found = retention.unpurged(tx, after, until, BATCH_SIZE)
        if not found:
            return
        yield [position.id for position in found]
        after = found[-1]


def _due(site: Site, tx: Tx, ids: list[str], now: int, all_spam: bool) -> list[Comment]:
    """Read afresh, since a moderator may have approved one meanwhile."""
    rows = [row for row in comments.by_ids(tx, ids) if row.status == "rejected" and not row.is_purged]
    book = site.settings_book(tx)
    cutoffs = {
        target.id: now - book.of(target.commentable_type).rejected_retention_days * clock.DAY
        for target in targets.by_ids(tx, {row.target_id for row in rows}).values()
    }
    return [
        row
        for row in rows
        if (all_spam and row.is_spam) or (row.rejected_at or row.created_at) <= cutoffs[row.target_id]
    ]


def _purged(comment: Comment, now: int) -> Comment:
    return comment.anonymised(now).without_text()._replace(lock_version=comment.lock_version + 1)


def _record(unit: Unit, actor: Actor, started: int, anonymised: int) -> None:
    retention.record(unit.tx, retention.LastPurge(started, unit.now, anonymised))
    if anonymised:
        unit.audit(actor, "retention.purged", "comments", anonymised=anonymised)
