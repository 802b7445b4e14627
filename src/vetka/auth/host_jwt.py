"""The host site's users, by a JWT signed with a shared secret or with a key from its JWKS."""

import threading
import time
from functools import lru_cache
from typing import Annotated, Any

import jwt
from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr

from vetka.auth.api_tokens import BAD_TOKEN
from vetka.domain.actors import STAFF_ROLES, Actor, Role, User
from vetka.domain.clock import LATEST, SECOND
from vetka.domain.errors import Code, Refusal, SetupError, Unavailable
from vetka.domain.fields import Name, Subject
from vetka.domain.text import is_plain_address
from vetka.site import Site
from vetka.telemetry import log

_SECRET_ALGORITHMS = ("HS256", "HS384", "HS512")
_CLOCK_SKEW_SECONDS = 60
_REFETCH_SECONDS = 5
_KEYS_SECONDS = 300
_REMEMBERED = 1000
_REMEMBERED_LENGTH = 1000


class _Claims(BaseModel):
    sub: Subject | StrictInt
    name: Name
    exp: float
    iat: Annotated[float, Field(ge=0, le=LATEST // SECOND)] | None = None
    email: StrictStr | None = None
    email_verified: StrictBool | StrictInt | StrictStr | None = None
    vetka_role: StrictStr | None = None


class _Keys:
    """The host's public keys. However many tokens name an unknown key, the host is rarely asked."""

    def __init__(self, site: Site) -> None:
        self._client = jwt.PyJWKClient(str(site.config.jwks_url), cache_jwk_set=False, timeout=3)
        self._lock = threading.Lock()
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._asked_at = float("-inf")

    def get(self, key_id: str | None) -> jwt.PyJWK:
        with self._lock:
            age = time.monotonic() - self._asked_at
            if age > (_KEYS_SECONDS if key_id in self._keys else _REFETCH_SECONDS):
                self._fetch()
        if not self._keys:
            raise Unavailable
        if key_id not in self._keys:
            raise jwt.InvalidTokenError("unknown key")
        return self._keys[key_id]

    def _fetch(self) -> None:
        try:
            keys = self._client.get_jwk_set().keys
        except (jwt.PyJWTError, OSError, ValueError) as error:
            log.error("jwks_unavailable", error=type(error).__name__)  # the keys that we hold go on working
        else:
            signing = [key for key in keys if key.public_key_use in ("sig", None) and key.key_type != "oct"]
            self._keys = {key.key_id: key for key in signing}
            if len(signing) == 1:
                self._keys[None] = signing[0]
        self._asked_at = time.monotonic()


def authenticate(site: Site, token: str) -> Actor:
    """A reader sends one token with each request, so a good one is remembered until it expires."""
    remembered = site.part(_remembered)
    actor, expires_at = remembered.get(token, (None, 0))
    if actor is None or expires_at <= time.time():
        actor, expires_at = _checked(site, token)
        # A key can be withdrawn from a JWKS at any time, but the secret changes only with a restart.
        if site.config.jwks_url is None and len(token) <= _REMEMBERED_LENGTH:
            if len(remembered) >= _REMEMBERED:
                remembered.clear()
            remembered[token] = actor, expires_at
    return actor


def _remembered(_: Site) -> dict[str, tuple[Actor, int]]:
    return {}


def _checked(site: Site, token: str) -> tuple[Actor, int]:
    try:
        claims = _Claims.model_validate(_verified(site, token))
    except jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError:
        raise Refusal(Code.UNAUTHENTICATED, BAD_TOKEN) from None
    email = claims.email if claims.email and is_plain_address(claims.email) else None
    user = User(
        subject=str(claims.sub),
        name=claims.name,
        email=email,
        email_verified=email is not None and claims.email_verified in (True, "true"),
        issued_at=None if claims.iat is None else int(claims.iat * SECOND),
    )
    role = Role(claims.vetka_role) if claims.vetka_role in STAFF_ROLES else None
    return Actor(user, role), int(claims.exp)


def _secret_keys(site: Site) -> dict[object, jwt.Key]:
    secret = site.config.jwt_secret
    return {name: jwt.Key.from_secret(secret, name) for name in _SECRET_ALGORITHMS} if secret else {}


@lru_cache(maxsize=16)
def _header_of(segment: str) -> dict[str, Any]:
    """A host's tokens share their header, and reading it is a third of the cost of checking one."""
    return jwt.get_unverified_header(f"{segment}..")


def _key_for(site: Site, token: str) -> jwt.Key | jwt.PyJWK:
    """Each key is bound to one algorithm, so a public key can never pass for a secret."""
    header = _header_of(token.partition(".")[0])
    if key := site.part(_secret_keys).get(header.get("alg")):
        return key
    if site.config.jwks_url and header.get("alg") not in (*_SECRET_ALGORITHMS, "none"):
        return site.part(_Keys).get(header.get("kid"))
    raise jwt.InvalidTokenError("no key is configured for this algorithm")


def _verified(site: Site, token: str) -> dict[str, Any]:
    claims = jwt.decode(
        token,
        _key_for(site, token),
        audience=site.config.jwt_audience,
        options={"require": ["sub", "name", "exp", "aud"], "verify_sub": False, "verify_iat": False},
    )
    # The host's clock may run ahead of ours. `leeway` would allow for that, but would also extend `exp`.
    if (claims.get("iat") or 0) > time.time() + _CLOCK_SKEW_SECONDS:
        raise jwt.ImmatureSignatureError
    return claims


def mint(site: Site, user: User, *, role: Role | None = None, seconds: int = 3600) -> str:
    """A token for one of the host's users, signed with `VETKA_JWT_SECRET`."""
    if not site.config.jwt_secret:
        raise SetupError("Set jwt_secret (VETKA_JWT_SECRET) to mint tokens.")
    now = time.time()
    claims = {"sub": user.subject, "name": user.name, "aud": site.config.jwt_audience}
    optional = {"email": user.email, "email_verified": user.email_verified, "vetka_role": role}
    times = {"iat": now, "exp": int(now) + seconds}
    return jwt.encode(
        {**claims, **times, **{k: v for k, v in optional.items() if v}}, site.part(_secret_keys)["HS256"]
    )
