"""An OpenID Connect provider. Sign-ins are rare, so its metadata and keys are fetched for each one."""

from typing import Any

import httpx
from authlib.oauth2 import ClientAuth
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from vetka.auth.providers import Attempt
from vetka.auth.providers.oauth import Endpoints, Provider, ProviderError, get_json
from vetka.domain.actors import User

_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA", "Ed25519"]
_CLOCK_SKEW_SECONDS = 60


class OpenId(Provider):
    method = "oidc"
    scope = "openid profile email"

    def endpoints(self, http: httpx.Client) -> Endpoints:
        config = self.config
        metadata = self._metadata = get_json(http, f"{config.oidc_issuer}/.well-known/openid-configuration")
        if metadata["issuer"].rstrip("/") != config.oidc_issuer:
            raise ProviderError("its metadata names another issuer than VETKA_OIDC_ISSUER")
        basic = "client_secret_basic"
        supported = metadata.get("token_endpoint_auth_methods_supported", [basic])
        method = (
            (basic if basic in supported else "client_secret_post") if config.oidc_client_secret else "none"
        )
        auth = ClientAuth(config.oidc_client_id, config.oidc_client_secret, method)
        return Endpoints(metadata["authorization_endpoint"], metadata["token_endpoint"], auth)

    def user(self, http: httpx.Client, tokens: dict[str, Any], attempt: Attempt) -> User:
        claims = self._id_claims(http, tokens, attempt.nonce)
        # In the code flow a provider may keep the profile out of the ID token.
        if not (claims.get("name") and claims.get("email")) and (
            url := self._metadata.get("userinfo_endpoint")
        ):
            profile = get_json(http, url, tokens["access_token"])
            if profile["sub"] != claims["sub"]:
                raise ProviderError("its userinfo is about someone else")
            if profile.get("email"):  # a verdict on one address says nothing of another
                claims.pop("email_verified", None)
            claims |= profile
        names = [claims.get(key) for key in ("name", "preferred_username", "nickname", "given_name")]
        email = claims.get("email") if claims.get("email_verified") in (True, "true") else None
        return self.reader(str(self.config.oidc_issuer), claims["sub"], names, email)

    def _id_claims(self, http: httpx.Client, tokens: dict[str, Any], nonce: str) -> dict[str, Any]:
        keys = KeySet.import_key_set(get_json(http, self._metadata["jwks_uri"]))
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        token = jwt.decode(tokens["id_token"], keys, registry=registry)
        claims = CodeIDToken(
            token.claims,
            token.header,
            {"iss": {"essential": True, "values": [self._metadata["issuer"]]}},
            {"nonce": nonce, "client_id": self.config.oidc_client_id, "access_token": tokens["access_token"]},
        )
        claims.validate(leeway=_CLOCK_SKEW_SECONDS)
        return dict(claims)
