"""GitHub, which speaks OAuth 2 and has its own API for who the reader is."""

from typing import Any

import httpx
from authlib.oauth2 import ClientAuth

from vetka.auth.providers import Attempt
from vetka.auth.providers.oauth import Endpoints, Provider, get_json
from vetka.domain.actors import User


class GitHub(Provider):
    method = "github"
    scope = "user:email"

    def endpoints(self, http: httpx.Client) -> Endpoints:
        config = self.config
        auth = ClientAuth(config.github_client_id, config.github_client_secret, "client_secret_post")
        base = f"{config.github_url}/login/oauth"
        return Endpoints(f"{base}/authorize", f"{base}/access_token", auth)

    def user(self, http: httpx.Client, tokens: dict[str, Any], attempt: Attempt) -> User:
        url, token = f"{self.config.github_api_url}/user", tokens["access_token"]
        profile = get_json(http, url, token)
        try:
            addresses = get_json(http, f"{url}/emails", token)
        except httpx.HTTPStatusError:  # the reader or the app's settings withheld them
            addresses = []
        email = next((each["email"] for each in addresses if each["primary"] and each["verified"]), None)
        # The number, since a login can be given up and taken by someone else.
        subject = str(int(profile["id"]))
        return self.reader(self.config.github_url, subject, [profile.get("name"), profile["login"]], email)
