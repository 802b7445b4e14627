"""Bearer credentials: one of our own tokens, told apart by its prefix, or a JWT from the host."""

from collections.abc import Callable
from functools import partial

from vetka.auth import api_tokens, block_staff, readers
from vetka.domain.actors import Actor
from vetka.domain.errors import Code, Refusal
from vetka.site import Site


def authenticate(site: Site, token: str) -> Actor:
    """A token that is not good is refused. It never makes a guest."""
    for kind in (api_tokens, readers, block_staff):
        if token.startswith(kind.PREFIX):
            actor: Actor = kind.authenticate(site, token)
            return actor
    if check := site.part(jwt_check):
        return check(token)
    raise Refusal(Code.UNAUTHENTICATED, api_tokens.BAD_TOKEN)


def jwt_check(site: Site) -> Callable[[str], Actor] | None:
    if not (site.config.jwt_secret or site.config.jwks_url):
        return None
    from vetka.auth import host_jwt  # PyJWT brings `cryptography`, which only these sites need

    return partial(host_jwt.authenticate, site)


def may_block(site: Site, token: str) -> bool:
    """Whether checking this token may wait on the database or the network."""
    return not token.startswith("eyJ") or site.config.jwks_url is not None


def is_session(token: str) -> bool:
    """Whether someone got this token by signing in with Vetka, and so can sign out."""
    return token.startswith((readers.PREFIX, block_staff.PREFIX))


def sign_out(site: Site, token: str) -> None:
    if token.startswith(readers.PREFIX):
        readers.sign_out(site, token)
    elif token.startswith(block_staff.PREFIX):
        block_staff.sign_out(site, token)
