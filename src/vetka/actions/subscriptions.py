"""Asking for mail about a thread, and stopping it."""

import hmac
import re
from typing import NamedTuple

from vetka.actions.authors import remember
from vetka.actions.resolving import ask_resolvers, published
from vetka.actions.unit import Unit, perform
from vetka.domain.actors import Actor, User
from vetka.domain.errors import N_, Code, Refusal, invalid
from vetka.domain.targets import Target, TargetKey
from vetka.site import Site
from vetka.store import authors, subscriptions, targets
from vetka.store.authors import Author
from vetka.store.sql import Tx
from vetka.store.subscriptions import Mode, Subscription

_CHANGES_PER_MINUTE = 30
_TOKEN = re.compile(r"([0-9]{1,18})-([0-9]{1,18})-[0-9a-f]{32}")


class Choice(NamedTuple):
    mode: Mode
    available: bool
    """Whether this person can be mailed at all."""


def offers_subscriptions(site: Site) -> bool:
    """Mail needs a server, and an address of ours for its unsubscribe link."""
    return bool(site.config.smtp_url and site.config.base_url)


def verified_address(person: Author | User) -> str | None:
    return person.email if person.email_verified else None


def read_choice(site: Site, actor: Actor, key: TargetKey) -> Choice:
    ask_resolvers(site, [key])
    with site.db.read() as tx:
        target = _thread(site, tx, key)
        if (user := actor.user) is None:
            return Choice("none", available=False)
        author = authors.find(tx, user.issuer, user.subject)
        subscription = author and subscriptions.find(tx, target.id, author.id)
    latest = _with_current_address(author, user) if author else user
    available = offers_subscriptions(site) and verified_address(latest) is not None
    return Choice(subscription.mode if subscription else "none", available)


def choose(site: Site, actor: Actor, key: TargetKey, mode: Mode, locale: str) -> Choice:
    if (user := actor.user) is None:
        raise Refusal(Code.UNAUTHENTICATED)
    ask_resolvers(site, [key])

    def store(unit: Unit) -> Choice:
        target = _thread(site, unit.tx, key)
        author = _with_current_address(remember(unit, user), user)
        available = offers_subscriptions(site) and verified_address(author) is not None
        if mode == "none":
            subscriptions.remove(unit.tx, target.id, author.id)
        elif available:
            unit.throttle("subscription", actor.sender, _CHANGES_PER_MINUTE)
            authors.save(unit.tx, author)
            target_id = target.id or targets.create(unit.tx, key, unit.now).id
            subscriptions.put(unit.tx, Subscription(target_id, author.id, mode, locale))
        elif offers_subscriptions(site):
            raise invalid("mode", N_("Mail goes only to a verified address, and your account has none."))
        else:
            raise invalid("mode", N_("This site does not send mail."))
        return Choice(mode, available)

    return perform(site, store)


def _with_current_address(author: Author, user: User) -> Author:
    """A tie goes to the credential, or users whose tokens have no `iat` could never verify an address."""
    if user.email and (user.issued_at or 0) >= author.as_of:
        return author._replace(email=user.email, email_verified=user.email_verified)
    return author


def _thread(site: Site, tx: Tx, key: TargetKey) -> Target:
    target = published(site, key, targets.find(tx, key))
    if target is None or not site.settings_book(tx).of(target.commentable_type).enabled:
        raise Refusal(Code.TARGET_NOT_FOUND)
    return target


def unsubscribe_token(site: Site, target_id: int, author: Author) -> str:
    """It signs the user's name, not their row number, which may be given to another after an erasure."""
    return f"{target_id}-{author.id}-{site.digest('unsubscribe', target_id, author.issuer, author.subject)}"


def subscription_of(site: Site, token: str) -> Subscription | None:
    """What a link from a mail would end. None if it has been ended already."""
    with site.db.read() as tx:
        return subscriptions.find(tx, *_signed_for(site, tx, token))


def unsubscribe(site: Site, token: str, *, everywhere: bool = False) -> None:
    def store(unit: Unit) -> None:
        target_id, author_id = _signed_for(site, unit.tx, token)
        if everywhere:
            subscriptions.remove_all(unit.tx, author_id)
        else:
            subscriptions.remove(unit.tx, target_id, author_id)

    perform(site, store)


def _signed_for(site: Site, tx: Tx, token: str) -> tuple[int, int]:
    if parts := _TOKEN.fullmatch(token):
        target_id, author_id = map(int, parts.groups())
        author = authors.by_ids(tx, [author_id]).get(author_id)
        if author and hmac.compare_digest(token, unsubscribe_token(site, target_id, author)):
            return target_id, author_id
    raise Refusal(Code.NOT_FOUND, N_("This link is incomplete, or its account no longer exists."))
