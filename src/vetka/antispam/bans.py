"""The keyed hashes by which bans know people. A network's is the `network_hash` that comments carry."""

from vetka.domain import clock
from vetka.domain.actors import Actor
from vetka.domain.comments import email_key
from vetka.site import Site
from vetka.store import bans
from vetka.store.bans import Ban
from vetka.store.sql import Tx


def banned_user_digest(site: Site, issuer: str, subject: str) -> str:
    return site.digest("banned user", issuer, subject)


def banned_email_digest(site: Site, address: str) -> str:
    return site.digest("banned email", email_key(address))


def bans_on(site: Site, tx: Tx, actor: Actor, email: str | None = None) -> list[Ban]:
    """Anyone can type a user's address, so a ban on an address reaches guests only. None reaches staff."""
    if actor.is_staff:
        return []
    digests = [actor.network] if actor.network else []
    if actor.user:
        digests.append(banned_user_digest(site, actor.user.issuer, actor.user.subject))
    elif email:
        digests.append(banned_email_digest(site, email))
    return bans.in_force(tx, digests, clock.now())
