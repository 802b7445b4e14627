"""Configuration from the environment: what cannot change while Vetka runs."""

import ipaddress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, HttpUrl, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from vetka.domain.errors import SetupError
from vetka.domain.urls import site_of


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Secret = Annotated[str | None, Field(repr=False)]

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_NEEDS = (
    ("mail_sign_in", "smtp_url"),
    ("oidc_issuer", "oidc_client_id"),
    ("oidc_client_id", "oidc_issuer"),
    ("github_client_id", "github_client_secret"),
    ("github_client_secret", "github_client_id"),
)


def origin_of(url: str) -> str:
    """The origin as a browser writes it: lower case, punycode, no default port."""
    parts = urlsplit(str(HttpUrl(url)))
    return f"{parts.scheme}://{parts.netloc}"


class Config(BaseSettings):
    """Each field is read from `VETKA_<NAME>`."""

    model_config = SettingsConfigDict(env_prefix="VETKA_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("vetka-data")
    database_url: Secret = None
    secret_key: Secret = Field(None, min_length=16)
    sites: CommaList = ()
    preview_origins: CommaList = ()
    public_url: str | None = None
    trusted_proxies: CommaList = ("127.0.0.0/8", "::1")
    cache_mb: int = Field(8, ge=1)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    jwt_secret: Secret = None
    jwks_url: HttpUrl | None = None
    jwt_audience: str = "vetka"

    smtp_url: Secret = None
    mail_from: str | None = None
    notify_urls: Secret = None
    webhook_url: Secret = None
    webhook_secret: Secret = None
    akismet_key: Secret = None
    akismet_url: str = "https://rest.akismet.com"

    mail_sign_in: bool = False
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: Secret = None
    oidc_name: str = "OpenID"
    github_client_id: str | None = None
    github_client_secret: Secret = None
    github_url: str = "https://github.com"
    github_api_url: str = "https://api.github.com"

    # `vetka serve` hands these two to its workers.
    bind_url: str | None = None
    demo: bool = False

    @classmethod
    def load(cls, **values: Any) -> Self:
        """Read the environment, with `values` taking precedence."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            name = f"VETKA_{str(first['loc'][0]).upper()}"
            raise SetupError(f"{name}: {first['msg'].removeprefix('Value error, ')}") from None

    @field_validator("sites", "preview_origins")
    @classmethod
    def _origins(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        try:
            return tuple(map(origin_of, urls))
        except ValueError:
            raise ValueError("give origins such as https://example.org, with commas between") from None

    @field_validator("public_url")
    @classmethod
    def _base(cls, url: str | None) -> str | None:
        return url and str(HttpUrl(url)).rstrip("/")

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, ranges: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ipaddress.ip_network(text, strict=False)) for text in ranges)

    @field_validator("oidc_issuer", "github_url", "github_api_url")
    @classmethod
    def _provider(cls, url: str | None) -> str | None:
        if url and (parsed := HttpUrl(url)).scheme != "https" and parsed.host not in _LOOPBACK:
            raise ValueError("give an https address")
        return url and url.rstrip("/")

    @model_validator(mode="after")
    def _whole_sign_in(self) -> Self:
        for given, needed in _NEEDS:
            if getattr(self, given) and not getattr(self, needed):
                raise SetupError(f"VETKA_{given.upper()} needs VETKA_{needed.upper()} too.")
        return self

    @cached_property
    def sign_in_methods(self) -> tuple[str, ...]:
        """The ways in which readers can sign in with Vetka itself."""
        offered = {"mail": self.mail_sign_in, "oidc": self.oidc_issuer, "github": self.github_client_id}
        return tuple(method for method, setting in offered.items() if setting)

    @property
    def base_url(self) -> str:
        """The base of absolute links. It is empty only in a host that has not set `public_url`."""
        return self.public_url or self.bind_url or ""

    @cached_property
    def allowed_origins(self) -> frozenset[str]:
        return frozenset((*self.sites, *self.preview_origins))

    @cached_property
    def _site_hosts(self) -> frozenset[str]:
        return frozenset(map(site_of, self.sites))

    def is_our_page(self, url: str) -> bool:
        return site_of(url) in self._site_hosts
