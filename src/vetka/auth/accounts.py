"""Signing staff in: the throttled password check, and sessions. All of it blocks, so call it in a thread."""

import math
import secrets

from vetka.auth import passwords
from vetka.auth.api_tokens import BAD_TOKEN, digest
from vetka.domain import clock
from vetka.domain.actors import Actor, Role, User
from vetka.domain.comments import email_key
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.text import is_plain_address
from vetka.site import Site
from vetka.store import accounts, rates
from vetka.store.accounts import Account
from vetka.store.sql import Tx

ISSUER = "staff"
PREFIX = "vs_"
SESSION_LIFETIME = 14 * clock.DAY

_WINDOW = 10 * clock.MINUTE
_WRONG = N_("The email address or the password is wrong.")
_TOO_MANY = N_("Too many failed attempts. Try again in %(minutes)d min.")


def check_password(site: Site, email: str, password: str, network: str | None) -> Account:
    """The account, or a refusal. `network` is the caller's `Actor.network`."""
    email = email_key(email)
    # One network cannot use up the account's own limit, and so cannot lock its owner out.
    limits = {
        site.digest("sign-in", email, network): 5,
        site.digest("sign-in network", network): 20,
        site.digest("sign-in account", email): 50,
    }

    def attempt(tx: Tx) -> Account | None:
        for bucket, limit in limits.items():
            if wait := rates.take(tx, bucket, limit, _WINDOW, clock.now()):
                seconds, minutes = math.ceil(wait / clock.SECOND), math.ceil(wait / clock.MINUTE)
                raise Refusal(Code.RATE_LIMITED, _TOO_MANY, retry_after=seconds, minutes=minutes)
        return accounts.find(tx, email) if is_plain_address(email) else None

    def refund(tx: Tx) -> None:
        for bucket in limits:
            rates.refund(tx, bucket)

    # An attempt is counted before it is checked, or a burst of guesses would all pass the limit together.
    account = site.db.write(attempt)
    try:
        is_right = passwords.is_right(password, account.password_hash if account else None)
    except Refusal:
        site.db.write(refund)
        raise
    if account is None or not is_right:
        raise Refusal(Code.UNAUTHENTICATED, _WRONG)
    site.db.write(refund)
    return account


def open_session(site: Site, account: Account | None, *, carrying: str = "") -> str:
    """A session's secret. With no account, it is worth only the bearer token that it is `carrying`."""
    secret = f"{PREFIX}{secrets.token_urlsafe(32)}{carrying and '~'}{carrying}"
    store_session(site, digest(secret), account, SESSION_LIFETIME)
    return secret


def store_session(site: Site, secret_digest: str, account: Account | None, lifetime: int) -> None:
    def store(tx: Tx) -> None:
        current = account and accounts.get(tx, account.id)
        if account and (current is None or current.password_hash != account.password_hash):
            raise Refusal(Code.UNAUTHENTICATED, _WRONG)  # it changed while the old one was being checked
        accounts.add_session(tx, secret_digest, account.id if account else None, clock.now(), lifetime)

    site.db.write(store)


def resume(site: Site, secret: str) -> Actor | str:
    """An open session's account, or the bearer token that it carries."""
    with site.db.peek() as tx:
        is_open, account = accounts.session(tx, digest(secret), clock.now())
    if not is_open:
        raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN)
    return actor_of(account) if account else secret.partition("~")[2]


def close_session(site: Site, secret: str) -> None:
    site.db.write(lambda tx: accounts.end_session(tx, digest(secret)))


def actor_of(account: Account) -> Actor:
    return Actor(User(account.id, account.name, issuer=ISSUER, issued_at=clock.now()), Role(account.role))
