"""The authorization code flow with PKCE, which every provider shares.

Authlib builds and checks the messages. We send them, as its own clients have deprecated httpx.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx
from authlib.common.errors import AuthlibBaseError
from authlib.oauth2 import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc.errors import JoseError
from pydantic import TypeAdapter

from vetka.auth.providers import Attempt
from vetka.config import Config
from vetka.domain import clock
from vetka.domain.actors import MAX_NAME_LENGTH, User
from vetka.domain.errors import N_, Code, Refusal
from vetka.domain.fields import Subject
from vetka.domain.text import clean_name, is_plain_address
from vetka.telemetry import log

_TIMEOUT_SECONDS = 8
_FAILED = N_("The provider could not confirm who you are. Try again, or choose another way.")
_NAMELESS = "Reader"
_SUBJECT: TypeAdapter[str] = TypeAdapter(Subject)


class ProviderError(Exception):
    """A provider's answer that is no good. The message is ours, so it can be logged."""


class Endpoints(NamedTuple):
    authorization: str
    token: str
    client_auth: ClientAuth


class Provider(ABC):
    method: str
    scope: str

    def __init__(self, config: Config, redirect_uri: str) -> None:
        self.config = config
        self._redirect_uri = redirect_uri

    @abstractmethod
    def endpoints(self, http: httpx.Client) -> Endpoints: ...

    @abstractmethod
    def user(self, http: httpx.Client, tokens: dict[str, Any], attempt: Attempt) -> User: ...

    def start(self, attempt: Attempt) -> str:
        """Where to send the reader."""
        with self._talking() as http:
            endpoints = self.endpoints(http)
            return prepare_grant_uri(
                endpoints.authorization,
                str(endpoints.client_auth.client_id),
                "code",
                self._redirect_uri,
                self.scope,
                attempt.state,
                nonce=attempt.nonce,
                code_challenge=create_s256_code_challenge(attempt.verifier),
                code_challenge_method="S256",
            )

    def finish(self, attempt: Attempt, code: str) -> User:
        """Who came back with this code."""
        body = prepare_token_request(
            "authorization_code", redirect_uri=self._redirect_uri, code=code, code_verifier=attempt.verifier
        )
        with self._talking() as http:
            endpoints = self.endpoints(http)
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            url, headers, body = endpoints.client_auth.prepare("POST", endpoints.token, form, body)
            answer = http.post(url, headers=headers, content=body)
            tokens = answer.json()
            if "access_token" not in tokens:
                reason = str(tokens.get("error"))[:50]
                raise ProviderError(f"the token endpoint answered {answer.status_code} ({reason})")
            return self.user(http, tokens, attempt)

    def reader(self, home: str, subject: object, names: list[object], verified_email: object) -> User:
        """All that a provider has a say in. The issuer follows from `home`, its configured address."""
        # Another provider may use the same subjects for other people.
        issuer = f"{self.method}-{hashlib.sha256(home.encode()).hexdigest()[:8]}"
        # A name is public, and some providers put the address there.
        usable = (
            clean_name(name[:MAX_NAME_LENGTH]) for name in names if isinstance(name, str) and "@" not in name
        )
        email = (
            verified_email if isinstance(verified_email, str) and is_plain_address(verified_email) else None
        )
        name = next(filter(None, usable), _NAMELESS)
        return User(_SUBJECT.validate_python(subject), name, email, email is not None, issuer, clock.now())

    @contextmanager
    def _talking(self) -> Iterator[httpx.Client]:
        malformed = (ValueError, LookupError, TypeError, AttributeError, httpx.InvalidURL)
        try:
            with httpx.Client(timeout=_TIMEOUT_SECONDS, headers={"Accept": "application/json"}) as http:
                yield http
        except (ProviderError, httpx.HTTPError, AuthlibBaseError, JoseError, *malformed) as error:
            # Other messages may quote the reader's details.
            reason = str(error) if isinstance(error, ProviderError) else type(error).__name__
            log.warning("sign_in_failed", provider=self.method, reason=reason)
            raise Refusal(Code.UNAUTHENTICATED, _FAILED, status=502) from None


def get_json(http: httpx.Client, url: str, access_token: str | None = None) -> Any:
    headers = {"Authorization": f"Bearer {access_token}"} if access_token else None
    return http.get(url, headers=headers).raise_for_status().json()
