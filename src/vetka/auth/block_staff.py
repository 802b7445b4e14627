"""The token that a host's page holds for staff. Any script there can read it, so it is worth little.

It is stored with the account's console sessions, and so ends as they do: with the account or its password.
"""

import secrets
from dataclasses import replace

from vetka.auth.accounts import actor_of, check_password, store_session
from vetka.auth.api_tokens import BAD_TOKEN
from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.domain.errors import Code, Refusal
from vetka.site import Site
from vetka.store import accounts

PREFIX = "vb_"
LIFETIME = clock.HOUR


def sign_in(site: Site, email: str, password: str, network: str | None) -> str:
    account = check_password(site, email, password, network)
    token = PREFIX + secrets.token_urlsafe(32)
    store_session(site, _digest(site, token), account, LIFETIME)
    return token


def authenticate(site: Site, token: str) -> Actor:
    with site.db.peek() as tx:
        _, account = accounts.session(tx, _digest(site, token), clock.now())
    if account is None:
        raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN)
    return replace(actor_of(account), confined=True)


def in_place(actor: Actor) -> Actor:
    """The actor with their role's permissions, for the few things that staff can do in the block."""
    return replace(actor, confined=False)


def sign_out(site: Site, token: str) -> None:
    site.db.write(lambda tx: accounts.end_session(tx, _digest(site, token)))


def _digest(site: Site, token: str) -> str:
    """Not the console's kind of digest, so this token is no good as the console's cookie."""
    return site.digest("staff in the block", token)
