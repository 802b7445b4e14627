"""Bearer credentials: one of our API tokens, or a JWT from the host."""

from vetka.auth import api_tokens, host_jwt
from vetka.domain.actors import Actor
from vetka.site import Site


def authenticate(site: Site, token: str) -> Actor:
    """A token that is not good is refused. It never makes a guest."""
    if token.startswith(api_tokens.PREFIX):
        return api_tokens.authenticate(site, token)
    return host_jwt.authenticate(site, token)


def may_block(site: Site, token: str) -> bool:
    """Whether checking this token may wait on the database or the network."""
    return not token.startswith("eyJ") or site.config.jwks_url is not None
