"""The tokens of readers who signed in here: by a mailed code, or at a provider."""

from vetka.auth.api_tokens import BAD_TOKEN, digest
from vetka.domain import clock
from vetka.domain.actors import Actor, User
from vetka.domain.errors import Code, Refusal
from vetka.site import Site
from vetka.store import readers

PREFIX = "vr_"
LIFETIME = 30 * clock.DAY


def authenticate(site: Site, token: str) -> Actor:
    """A reader never has a role. Turning a way of signing in off also stops its tokens."""
    with site.db.peek() as tx:
        author = readers.author_of(tx, digest(token), clock.now())
    # An issuer is the name of a way, and for a provider also a hash of its address.
    if author is None or author.issuer.partition("-")[0] not in site.config.sign_in_methods:
        raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN)
    return Actor(User(author.subject, author.name, author.email, author.email_verified, author.issuer))


def sign_out(site: Site, token: str) -> None:
    site.db.write(lambda tx: readers.end_session(tx, digest(token)))
