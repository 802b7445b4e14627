"""Working out whom a privacy request is about."""

from typing import NamedTuple

from vetka.antispam.bans import banned_email_digest, banned_user_digest
from vetka.domain.actors import Actor, Permission
from vetka.domain.comments import email_key
from vetka.domain.errors import Code, Refusal
from vetka.domain.people import Selector
from vetka.site import Site
from vetka.store import authors, comments, people
from vetka.store.sql import Tx
from vetka.store.traces import Marks


class Person(NamedTuple):
    users: set[tuple[str, str]]
    """Issuers and subjects, also of users that have no row here."""
    accounts: list[authors.Author]
    email_keys: set[str]
    """The addresses that their guest comments carry."""
    comment_ids: list[str]
    """Those by which the others were found come last, so that an erasure that was cut off can be rerun."""

    @property
    def addresses(self) -> set[str]:
        return self.email_keys | {email_key(account.email) for account in self.accounts if account.email}

    @property
    def author_ids(self) -> list[int]:
        return [account.id for account in self.accounts]

    def marks(self, site: Site) -> Marks:
        return Marks(
            author_ids=self.author_ids,
            user_keys=[f"{issuer}:{subject}" for issuer, subject in self.users],
            comment_ids=self.comment_ids,
            ban_digests=[
                *(banned_user_digest(site, *user) for user in self.users),
                *(banned_email_digest(site, address) for address in self.addresses),
            ],
        )


def oneself(actor: Actor) -> Selector:
    if actor.user is None:
        raise Refusal(Code.UNAUTHENTICATED)
    return Selector(users=((actor.user.issuer, actor.user.subject),))


def require_say_over(actor: Actor, selector: Selector) -> None:
    """A signed-in person may ask about their own account. Anything more needs the permission."""
    if actor.user is None or selector != oneself(actor):
        actor.require(Permission.MANAGE)


def find_person(tx: Tx, selector: Selector) -> Person:
    """A guest's address is unverified, so it never leads from their comment to an account, nor back."""
    named = comments.by_ids(tx, selector.comment_ids)
    if len(named) < len(set(selector.comment_ids)):
        raise Refusal(Code.COMMENT_NOT_FOUND)
    author_ids = {comment.author_id for comment in named if comment.author_id}
    author_ids.update(people.authors_with_address(tx, selector.email_keys))
    author_ids.update(author.id for user in selector.users if (author := authors.find(tx, *user)))
    accounts = sorted(authors.by_ids(tx, author_ids).values())
    email_keys = {*selector.email_keys, *(c.guest_email_key for c in named if c.guest_email_key)}

    signed = people.signed_comments(tx, author_ids, email_keys)
    guest_ids = set(filter(None, (*signed.values(), *(comment.guest_id for comment in named))))
    others = dict.fromkeys((*people.unsigned_comments(tx, guest_ids), *signed))
    last = [comment.id for comment in named]
    users = {*selector.users, *((account.issuer, account.subject) for account in accounts)}
    return Person(users, accounts, email_keys, [*(id_ for id_ in others if id_ not in last), *last])
