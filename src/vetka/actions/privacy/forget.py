"""Forgetting a person."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from vetka.actions import tree
from vetka.actions.authors import address_digest, user_digest
from vetka.actions.batches import BATCH_SIZE, batches, perform_in_turn
from vetka.actions.privacy.people import Person, find_person, require_say_over
from vetka.actions.unit import Unit, perform
from vetka.actions.votes import withdraw
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import Change, Comment
from vetka.domain.events import CommentDeleted
from vetka.domain.people import Selector
from vetka.site import Site
from vetka.store import authors, comments, people, spam_examples, traces, votes
from vetka.store.migrations import drop_copies
from vetka.store.scrub import MEDIUM_FILE, SMALL_FILE, scrub


@dataclass
class Forgotten:
    """What was done, or in a dry run what would be."""

    dry_run: bool
    accounts: int
    comments: int = 0
    deleted: int = 0
    kept: list[str] = field(default_factory=list)
    """The comments whose texts stay, with no author, because others replied to them."""
    scrubbed: bool = False
    """Whether SQLite's files are certain to hold none of the erased bytes."""


def forget(
    site: Site,
    actor: Actor,
    selector: Selector,
    *,
    wipe_text: bool = False,
    dry_run: bool = False,
    rewrite_limit: float = MEDIUM_FILE,
) -> Forgotten:
    """If this is cut off, the database is consistent and the same call finishes the job.

    `rewrite_limit` is the largest SQLite file that a manager's request may rewrite, while writers wait.
    """
    require_say_over(actor, selector)
    with site.db.read() as tx:
        person = find_person(tx, selector)
        answered = set() if wipe_text else people.answered_by_others(tx, set(person.comment_ids))
        done = Forgotten(dry_run, len(person.accounts))
        if dry_run:
            for ids in batches(person.comment_ids):
                _tally(done, _erasures(comments.by_ids(tx, ids), answered, now=0))
            return done

    def erase(ids: Collection[str], unit: Unit) -> list[Change]:
        changes = _erasures(comments.by_ids(unit.tx, ids), answered, unit.now)
        spam_examples.forget(unit.tx, ids)
        tree.apply(unit, changes)
        for old, new in changes:
            if old and old.status != new.status:
                unit.emit(CommentDeleted(new.id))
        return changes

    def finish(ids: Collection[str], unit: Unit) -> list[Change]:
        # They may have written more since the snapshot.
        late = people.signed_comments(unit.tx, person.author_ids, person.email_keys)
        changes = erase({*ids, *late}, unit)
        while _withdraw_votes(person, unit):
            pass
        _erase_traces(unit, actor, person._replace(comment_ids=[*person.comment_ids, *late]))
        return changes

    while perform_in_turn(site, partial(_withdraw_votes, person)):
        pass
    *first, last = list(batches(person.comment_ids)) or [[]]
    for ids in first:
        _tally(done, perform_in_turn(site, partial(erase, ids)))
    _tally(done, perform(site, partial(finish, last)))
    drop_copies(site.db, older_than=0)
    if actor.can(Permission.MANAGE):
        done.scrubbed = scrub(site.db, rewrite_limit=rewrite_limit)
    elif person.accounts:  # a reader must not be able to stall the site
        done.scrubbed = scrub(site.db, rewrite_limit=SMALL_FILE)
    return done


def scrub_files(site: Site, actor: Actor) -> bool:
    """Scrub a database of any size, though writers wait meanwhile."""
    actor.require(Permission.MANAGE)
    return scrub(site.db, rewrite_limit=float("inf"))


def _erasures(rows: list[Comment], answered: set[str], now: int) -> list[Change]:
    changes = []
    for old in rows:
        if old.is_approved and old.id in answered:
            new = old._replace(lock_version=old.lock_version + 1, held_reasons=None, page_title=None)
        elif old.status == "deleted":
            new = old
        else:
            new = old.with_status("deleted", now)._replace(deleted_by_author=old.is_approved)
        changes.append(Change(old, new.anonymised(now)))
    return changes


def _tally(done: Forgotten, changes: list[Change]) -> None:
    done.comments += len(changes)
    done.deleted += sum(new.status == "deleted" for _, new in changes)
    done.kept += sorted(new.id for _, new in changes if new.status != "deleted")


def _withdraw_votes(person: Person, unit: Unit) -> bool:
    """Take back a batch of their votes, and say whether there were any."""
    for author_id in person.author_ids:
        if cast := votes.of_author(unit.tx, author_id)[:BATCH_SIZE]:
            withdraw(unit, cast)
            return True
    return False


def _erase_traces(unit: Unit, actor: Actor, person: Person) -> None:
    site, tx, marks = unit.site, unit.tx, person.marks(unit.site)
    for user in person.users:
        # The host's clock may run ahead of ours, and a token that we have already seen must not return.
        account = authors.find(tx, *user)
        authors.mark_forgotten(tx, user_digest(site, *user), max(unit.now, account.as_of if account else 0))
    traces.erase(tx, marks)
    for address in person.addresses:
        authors.mark_forgotten(tx, address_digest(site, address), unit.now)
    # The entry must not name someone who is forgetting themselves.
    by = Actor(role=actor.role) if actor.label in marks.user_keys else actor
    unit.audit(by, "privacy.forgot", traces.FORGOTTEN, comments=len(person.comment_ids))
