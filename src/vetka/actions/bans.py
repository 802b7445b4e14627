"""Bans. A banned person's comments are stored as spam, and look pending to them."""

from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from typing import NamedTuple

from vetka.actions.moderate import Decision
from vetka.actions.review import Step, review
from vetka.actions.unit import Unit, perform
from vetka.antispam.bans import banned_email_digest, banned_user_digest
from vetka.auth.guests import network_hash
from vetka.domain import clock
from vetka.domain.actors import HOST, Actor, Permission
from vetka.domain.comments import Comment, email_key
from vetka.domain.errors import N_, NOT_AN_ADDRESS, REQUIRED, Code, Refusal, invalid
from vetka.domain.ids import NIL, new_id, parse_id
from vetka.domain.text import clean_name, is_plain_address
from vetka.site import Site
from vetka.store import authors, bans, comments
from vetka.store.bans import Ban, BanKind
from vetka.store.sql import Tx

NETWORK_RETENTION = 30 * clock.DAY
MAX_DAYS = 3650

_EXPIRY_BATCH = 1000
_PREVIEWED = 5


@dataclass(frozen=True)
class Whom:
    """Whom to ban: the author of a comment, or else a host's user id, an email address or an IP address."""

    kind: BanKind
    comment_id: str | None = None
    value: str | None = None


class Preview(NamedTuple):
    label: str | None
    counts: dict[str, int]
    """By status, the comments that would be marked as spam."""
    latest: list[Comment]


class _Subject(NamedTuple):
    digest: str
    label: str | None
    stored_as: int | str | None
    """What the subject's comments carry."""


def preview_ban(site: Site, actor: Actor, whom: Whom) -> Preview:
    actor.require(Permission.MODERATE)
    with site.db.read() as tx:
        subject = _subject(site, tx, whom)
        latest = comments.by_ids(tx, list(bans.unmarked(tx, whom.kind, subject.stored_as))[:_PREVIEWED])
        latest.sort(key=lambda comment: comment.created_at, reverse=True)
        return Preview(subject.label, bans.unmarked_counts(tx, whom.kind, subject.stored_as), latest)


def ban(
    site: Site, actor: Actor, whom: Whom, *, days: int | None = None, mark_as_spam: bool = False
) -> tuple[Ban, Step]:
    """The ban, which replaces an earlier one on the same subject, and the marking, which can be undone."""
    actor.require(Permission.MODERATE)
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise invalid("days", N_("A timed ban lasts from 1 to 3,650 days."))

    def store(unit: Unit) -> tuple[Ban, _Subject]:
        subject = _subject(site, unit.tx, whom)
        expires_at = days and unit.now + days * clock.DAY
        new = Ban(new_id(unit.now), unit.now, whom.kind, subject.label, expires_at)
        bans.put(unit.tx, new, subject.digest)
        unit.audit(actor, "ban.created", new.id, kind=new.kind, days=days)
        return new, subject

    new, subject = perform(site, store)
    if not mark_as_spam:
        return new, Step()
    with site.db.peek() as tx:
        versions = bans.unmarked(tx, whom.kind, subject.stored_as)
    return new, review(site, actor, versions, Decision("rejected", is_spam=True))


def lift_ban(site: Site, actor: Actor, ban_id: str) -> None:
    """Comments that were marked as spam stay so."""
    actor.require(Permission.MODERATE)
    known_as = parse_id(ban_id) or NIL

    def remove(unit: Unit) -> None:
        if not bans.remove(unit.tx, known_as):
            raise Refusal(Code.NOT_FOUND, N_("There is no such ban."))
        unit.audit(actor, "ban.lifted", known_as)

    perform(site, remove)


def expire_bans_and_networks(site: Site) -> None:
    """Remove bans that have run out, and the network hashes of old comments unless a ban names them."""
    now = clock.now()
    site.db.write(partial(bans.remove_expired, now=now))
    while True:
        with site.db.peek() as tx:
            ids = bans.with_old_networks(tx, now - NETWORK_RETENTION, _EXPIRY_BATCH)
        if not ids:
            return
        site.db.write(partial(bans.drop_networks, comment_ids=ids))


def _subject(site: Site, tx: Tx, whom: Whom) -> _Subject:
    if bool(whom.comment_id) == bool(whom.value):
        raise invalid("value", N_("Name either a comment or whom to ban."))
    if whom.value:
        return _named(site, tx, whom.kind, clean_name(whom.value))
    comment = comments.get(tx, parse_id(whom.comment_id or "") or NIL)
    if comment is None:
        raise Refusal(Code.COMMENT_NOT_FOUND)
    if comment.is_staff:
        raise invalid("comment_id", N_("Staff cannot be banned."))
    if whom.kind == "user" and comment.author_id:
        author = authors.get(tx, comment.author_id)
        return _Subject(banned_user_digest(site, author.issuer, author.subject), author.name, author.id)
    if whom.kind == "email" and comment.guest_email:
        return _by_email(site, comment.guest_email)
    if whom.kind == "network" and comment.network_hash:
        return _Subject(comment.network_hash, None, comment.network_hash)
    raise invalid("kind", N_("This comment has no such detail of its author to ban."))


def _named(site: Site, tx: Tx, kind: BanKind, value: str) -> _Subject:
    if not value:
        raise invalid("value", REQUIRED)
    if kind == "user":
        author = authors.find(tx, HOST, value)
        digest = banned_user_digest(site, HOST, value)
        return _Subject(digest, author.name, author.id) if author else _Subject(digest, value, None)
    if kind == "email":
        if not is_plain_address(value):
            raise invalid("value", NOT_AN_ADDRESS)
        return _by_email(site, value)
    try:
        network = network_hash(site, str(ip_address(value)))
    except ValueError:
        raise invalid("value", N_("Give one IP address, such as 192.0.2.1.")) from None
    return _Subject(network, None, network)


def _by_email(site: Site, address: str) -> _Subject:
    return _Subject(banned_email_digest(site, address), email_key(address), email_key(address))
