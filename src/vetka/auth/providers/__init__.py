"""Providers that vouch for a reader. Their modules import Authlib, so they are loaded only when used."""

import secrets
from typing import TYPE_CHECKING, NamedTuple, Self

from vetka.config import Config

if TYPE_CHECKING:
    from vetka.auth.providers.oauth import Provider


class Attempt(NamedTuple):
    """The secrets of one trip to a provider. The browser keeps them meanwhile, in a signed cookie."""

    state: str
    verifier: str
    nonce: str

    @classmethod
    def new(cls) -> Self:
        return cls(*(secrets.token_urlsafe(32) for _ in cls._fields))


def provider_names(config: Config) -> dict[str, str]:
    """What readers call each configured provider. With no base URL, a provider has nowhere to return to."""
    names = {"oidc": config.oidc_name, "github": "GitHub"}
    return {
        method: name for method, name in names.items() if config.base_url and method in config.sign_in_methods
    }


def load_provider(config: Config, method: str, redirect_uri: str) -> Provider:
    from vetka.auth.providers.github import GitHub
    from vetka.auth.providers.oidc import OpenId

    return (GitHub if method == "github" else OpenId)(config, redirect_uri)
