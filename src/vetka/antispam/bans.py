"""The keyed hashes by which bans know people. A network's is the `network_hash` that comments carry."""

from vetka.domain.comments import email_key
from vetka.domain.spam import Candidate
from vetka.site import Site


def user_digest(site: Site, issuer: str, subject: str) -> str:
    return site.digest("banned user", issuer, subject)


def email_digest(site: Site, address: str) -> str:
    return site.digest("banned email", email_key(address))


def digests_of(site: Site, candidate: Candidate) -> list[str]:
    """Anyone can type a user's address, so a ban on an address reaches guests only."""
    user, network = candidate.actor.user, candidate.actor.network
    person = (
        user_digest(site, user.issuer, user.subject) if user else email_digest(site, candidate.email or "")
    )
    return [person, network] if network else [person]
