"""Staff and machine API tokens."""

import hashlib
import secrets

from vetka.domain.actors import Actor, Role, User
from vetka.domain.errors import N_, Code, Refusal
from vetka.site import Site
from vetka.store import tokens

PREFIX = "vk_"
ISSUER = "token"

BAD_TOKEN = N_("Your sign-in has expired or is not valid. Sign in again.")


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """Unkeyed, so that tokens outlive a change of the secret key. They are too long to guess."""
    return hashlib.sha256(secret.encode()).hexdigest()


def authenticate(site: Site, secret: str) -> Actor:
    with site.db.peek() as tx:
        token = tokens.find(tx, digest(secret))
    if token is None:
        raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN)
    return Actor(User(token.id, token.name, issuer=ISSUER), Role(token.role))
