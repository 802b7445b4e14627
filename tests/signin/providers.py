"""A local OpenID Connect provider and a local GitHub. Both check the client's secret and PKCE."""

import base64
import hashlib
import secrets
import time
from contextlib import contextmanager
from html import escape
from urllib.parse import unquote, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

from tests.support.servers import listen, serve_in_thread

CLIENT_ID, CLIENT_SECRET = "comments", "a sample secret: with+signs"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def signing(key):
    return jwt.Key.load(key, "ES256")


class Providers:
    """A test changes the attributes to change the answers."""

    def __init__(self, url):
        self.url = self.issuer = url
        self.key = new_key()
        self.signing_key = signing(self.key)
        self.algorithm = "ES256"
        self.claims = {
            "sub": "42",
            "name": "Sample Reader",
            "email": "reader@example.org",
            "email_verified": True,
        }
        self.userinfo = {"sub": "42"}
        self.profile = {"id": 42, "login": "sample-login", "name": None}
        self.emails = [{"email": "reader@example.org", "primary": True, "verified": True}]
        self.page_headers = {}
        self._grants, self._tokens = {}, set()
        self.config = {
            "oidc_issuer": url,
            "oidc_client_id": CLIENT_ID,
            "oidc_client_secret": CLIENT_SECRET,
            "oidc_name": "Sample ID",
            "github_client_id": CLIENT_ID,
            "github_client_secret": CLIENT_SECRET,
            "github_url": url,
            "github_api_url": f"{url}/api",
        }
        self.app = Starlette(
            routes=[
                Route("/.well-known/openid-configuration", self._metadata),
                Route("/keys", self._keys),
                Route("/authorize", self._authorize),
                Route("/token", self._token, methods=["POST"]),
                Route("/userinfo", self._private("userinfo")),
                Route("/login/oauth/authorize", self._authorize),
                Route("/login/oauth/access_token", self._token, methods=["POST"]),
                Route("/api/user", self._private("profile")),
                Route("/api/user/emails", self._private("emails")),
            ]
        )

    async def _metadata(self, _):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        paths["userinfo_endpoint"] = "userinfo"
        return JSONResponse(
            {"issuer": self.issuer} | {name: f"{self.url}/{path}" for name, path in paths.items()}
        )

    async def _keys(self, _):
        public = jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        return JSONResponse({"keys": [public | {"kid": "1", "use": "sig"}]})

    async def _authorize(self, request):
        asked = dict(request.query_params)
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        code = secrets.token_urlsafe()
        self._grants[code] = asked
        links = {"Allow": {"code": code}, "Deny": {"error": "access_denied"}}
        back = f"{asked['redirect_uri']}?"
        urls = {
            label: back + urlencode(answer | {"state": asked["state"]}) for label, answer in links.items()
        }
        page = "".join(f'<p><a href="{escape(url)}">{label}</a>' for label, url in urls.items())
        return HTMLResponse(page, headers=self.page_headers)

    async def _token(self, request):
        form = dict(await request.form())
        if is_oidc := request.url.path == "/token":
            pair = base64.b64decode(request.headers["authorization"].removeprefix("Basic ")).decode()
            client = tuple(map(unquote, pair.split(":")))
        else:
            client = form["client_id"], form["client_secret"]
        asked = self._grants.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        expected = (CLIENT_ID, CLIENT_SECRET), asked.get("code_challenge"), asked.get("redirect_uri")
        if (client, challenge.decode().rstrip("="), form["redirect_uri"]) != expected:
            return JSONResponse({"error": "invalid_grant"}, 400 if is_oidc else 200)
        tokens = {"access_token": secrets.token_urlsafe(), "token_type": "bearer"}
        self._tokens.add(f"Bearer {tokens['access_token']}")
        if is_oidc:
            now = int(time.time())
            claims = {
                "iss": self.issuer,
                "aud": CLIENT_ID,
                "iat": now,
                "exp": now + 300,
                "nonce": asked["nonce"],
            }
            claims = {name: value for name, value in (claims | self.claims).items() if value is not None}
            tokens["id_token"] = jwt.encode(claims, self.signing_key, self.algorithm, {"kid": "1"})
        return JSONResponse(tokens)

    def _private(self, name):
        async def answer(request):
            allowed = request.headers.get("authorization") in self._tokens and getattr(self, name) is not None
            return JSONResponse(getattr(self, name)) if allowed else JSONResponse({}, 403)

        return answer


@contextmanager
def running_providers():
    listener, url = listen()
    providers = Providers(url)
    with serve_in_thread(providers.app, listener, lifespan="off"):
        yield providers
